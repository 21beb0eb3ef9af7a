#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/variables.h"
#include "env/settings.h"
#include "env/windows/activation.h"
#include "model/inventory.h"
#include "model/toolchain.h"

// What a build on Windows needs besides vcvarsall.bat. Pure.
namespace gpubuild {

// What steers setuptools, nvcc and CMake to the toolset. An empty value unsets.
std::vector<std::pair<std::string, std::string>> msvc_variables(const Toolchain& toolchain,
                                                                const Variables& current);
// For LIB.
Strings library_folders(const Toolchain& toolchain);

// Settings on Windows come in two parts: vcvarsall.bat's and ours. Pure.

// The variables without what an active developer prompt added to PATH, INCLUDE and the like.
Variables without_prompt(const Variables& current);
// Our part alone, on top of `current`.
Settings own_settings(const Toolchain& toolchain, const Inventory& inventory, const Project& project,
                      const Variables& current);
// Both parts, in place of any other developer prompt.
Settings activated_settings(const Toolchain& toolchain, const Inventory& inventory, const Project& project,
                            const Activation& activation);

// The entries of the list that are not among the folders.
Strings without_folders(Strings list, const Strings& folders);

}  // namespace gpubuild
