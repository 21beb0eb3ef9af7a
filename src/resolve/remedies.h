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

// "install CUDA 12.9: conda install ..."
std::string toolkit_advice(const Version& cuda, const Inventory& inventory);
std::string gcc_advice(std::optional<int> gcc, const Inventory& inventory);
std::string library_headers_advice(const Toolchain& toolchain);
std::string python_headers_advice(const Python& python, const Inventory& inventory);
std::string pip_command(const Python& python, const std::string& requirement);

}  // namespace gpubuild
