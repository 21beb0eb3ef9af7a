#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/variables.h"
#include "resolve/toolchain.h"

// What a build on Windows needs besides vcvarsall.bat. Pure.
namespace gpubuild {

// What steers setuptools, nvcc and CMake to the toolset. An empty value unsets.
std::vector<std::pair<std::string, std::string>> msvc_variables(const Toolchain& toolchain,
                                                                const Variables& current);
// For LIB.
Strings library_folders(const Toolchain& toolchain);

}  // namespace gpubuild
