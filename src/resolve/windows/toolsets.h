#pragma once

#include <string>

#include "resolve/question.h"

namespace gpubuild {

// A toolset passes two gates: nvcc's bounds on _MSC_VER, and its own standard library's floor on CUDA.
Conflicts toolset_conflicts(const CudaToolkit& toolkit, const HostCompiler& compiler,
                            const Question& question);
// Why a machine has no toolset at all.
Conflict no_toolset(const Inventory& inventory);

// Commands for the Visual Studio Installer.

// Adds the newest toolset that works with the toolkit to a Visual Studio that is there, or else installs the
// Build Tools with it. Empty if no toolset works.
std::string toolset_advice(const CudaToolkit& toolkit, const Question& question);
std::string sdk_advice(const Inventory& inventory);
std::string repair_command(const VisualStudio& studio, const Variables& variables);

}  // namespace gpubuild
