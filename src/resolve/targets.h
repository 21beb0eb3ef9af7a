#pragma once

#include <string>

#include "resolve/question.h"

namespace gpubuild {

// What one toolkit would compile for.
struct Targets {
  Archs archs;
  std::string origin;
  Conflicts conflicts;
  Findings warnings;
  bool is_guess = false;        // nothing named the GPUs
  bool keeps_variables = true;  // no list in the user's variables had to be given up
  bool native = true;           // no GPU depends on PTX
};

Targets choose_targets(const CudaToolkit& toolkit, const Question& question);

// The list in TORCH_CUDA_ARCH_LIST or CUDAARCHS, as PyTorch or CMake reads it. Nothing if it is no list.
std::optional<Archs> archs_in_variable(const std::string& name, const std::string& value);

}  // namespace gpubuild
