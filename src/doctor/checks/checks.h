#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/opencl.h"
#include "model/finding.h"
#include "model/inventory.h"
#include "model/toolchain.h"
#include "project/project.h"

namespace gpubuild {

// What would go wrong besides the choice of toolchain: the GPU, Python, PyTorch and the build tools. Pure.
Findings check_machine(const Inventory& inventory, const Project& project, const Resolution& resolution,
                       bool require_gpu);

// "AMD Ellesmere [Radeon RX 470]"
std::string describe(const PciCard& card);

Findings check_opencl(const std::vector<OpenClDevice>& devices, bool are_needed);

// What goes wrong on Windows, and where Windows and Linux meet. Pure.
Findings check_windows(const Inventory& inventory, const Project& project, const Resolution& resolution);

// What the files of this machine foretell: leftovers of builds with another toolchain, and libraries that do
// not fit the chosen one. Only reads.
Findings check_files(const Project& project, const Toolchain& toolchain, const Inventory& inventory);

// Nothing if it is there.
std::optional<Finding> check_prerequisite(const Prerequisite& wanted, const Variables& environment);

// What a project needs besides a toolchain: its submodules. With `on_this_machine`, also libraries, build
// tools and the profile's prerequisites.
Findings check_dependencies(const Project& project, const Inventory& inventory, const Variables& environment,
                            bool on_this_machine);

// In place of the choice of a toolchain, for a project that runs on OpenCL.
Findings check_opencl_project(const Profile& profile, const Inventory& inventory);

// The libraries in profiles/libraries.json that the builds ask for unconditionally and that are in none of
// the usual places. These are warnings, since a build script may look elsewhere.
Findings missing_libraries(const Project& project, const Inventory& inventory, const Variables& environment);

}  // namespace gpubuild
