#pragma once

#include "base/finding.h"
#include "detect/inventory.h"
#include "project/needs.h"

// What a project needs besides a toolchain. Files are read, and nothing is run, git included.
namespace gpubuild {

// Relative to the project, nested ones included.
Strings empty_submodules(const std::string& folder);

// Empty submodules. With `on_this_machine`, also libraries, build tools and the profile's prerequisites.
Findings check_dependencies(const Needs& needs, const Inventory& inventory, const Variables& environment,
                            bool on_this_machine);

// In place of the choice of a toolchain, for a project that runs on OpenCL.
Findings check_opencl_project(const Profile& profile, const Inventory& inventory, bool on_this_machine);

}  // namespace gpubuild
