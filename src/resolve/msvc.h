#pragma once

#include "resolve/question.h"

namespace gpubuild {

// A toolset passes two gates: nvcc's bounds on _MSC_VER, and its own standard library's floor on CUDA.
Conflicts toolset_conflicts(const CudaToolkit& toolkit, const HostCompiler& compiler,
                            const Question& question);
// Why a machine has no toolset at all.
Conflict no_toolset(const Inventory& inventory);

}  // namespace gpubuild
