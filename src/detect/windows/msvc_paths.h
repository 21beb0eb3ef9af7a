#pragma once

#include <string>
#include <vector>

#include "detect/search.h"

namespace gpubuild {

// The VC folder that a path lies in; empty if it has none. Pure.
std::string vc_folder_of(const std::string& path);
// The toolset that a cl.exe belongs to: VC\Tools\MSVC\<version> or, up to 2015, VC itself. Pure.
std::string toolset_folder_of(const std::string& cl);
// Whether a cl.exe, or its folder, compiles for 32-bit x86. Pure.
bool targets_x86(const std::string& cl);

// Each cl.exe that the flag, a variable or PATH names.
std::vector<Lead> named_compilers(const std::string& hint, const Search& search);

}  // namespace gpubuild
