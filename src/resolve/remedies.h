#pragma once

#include <optional>
#include <string>

#include "resolve/question.h"

// What to install. Each suggestion has passed the same constraints as an installed candidate.
namespace gpubuild {

// A release that meets every limit, with an installed compiler unless `any_compiler`.
std::optional<Version> toolkit_to_install(const Question& question, bool any_compiler);
// The newest gcc that works with the toolkit.
std::optional<int> gcc_to_install(const CudaToolkit& toolkit, const Question& question);

// Something to install, as each source names it. Advice prints it and `fix` runs it.
struct Packages {
  std::string title;  // "CUDA 12.9"
  std::string name;   // of a folder or environment for it: "cuda-12.9"
  Strings conda;      // from conda-forge; empty if it is not there
  Strings wheels;     // for pip; empty if there are none
};

// With the libraries that PyTorch's headers include if `for_torch`, else with all the common ones.
Packages toolkit_packages(const Version& cuda, bool for_torch);
Packages gcc_packages(std::optional<int> gcc);

// "install CUDA 12.9: conda install ..."
std::string toolkit_advice(const Version& cuda, const Inventory& inventory);
std::string gcc_advice(std::optional<int> gcc, const Inventory& inventory);
// A gcc or an MSVC toolset that works with the toolkit, or any if the toolkit has no version.
std::string compiler_advice(const CudaToolkit& toolkit, const Question& question);
std::string library_headers_advice(const Toolchain& toolchain);
std::string python_headers_advice(const Python& python, const Inventory& inventory);
std::string pip_command(const Python& python, const std::string& requirement);

}  // namespace gpubuild
