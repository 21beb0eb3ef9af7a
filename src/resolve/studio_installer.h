#pragma once

#include <string>

#include "resolve/question.h"

// Commands for the Visual Studio Installer.
namespace gpubuild {

// Adds the newest toolset that works with the toolkit to a Visual Studio that is there, or else installs the
// Build Tools with it. Empty if no toolset works.
std::string toolset_advice(const CudaToolkit& toolkit, const Question& question);
std::string sdk_advice(const Inventory& inventory);
std::string repair_command(const VisualStudio& studio, const Variables& variables);

}  // namespace gpubuild
