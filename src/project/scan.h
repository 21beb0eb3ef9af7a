#pragma once

#include <string>

#include "project/needs.h"

namespace gpubuild {

// Reads the tree and runs nothing in it. Either argument may be empty. Throws Error if there is no such
// folder.
Needs scan_project(const std::string& folder, const std::string& profile);

}  // namespace gpubuild
