#pragma once

#include "base/finding.h"
#include "project/needs.h"
#include "resolve/toolchain.h"

namespace gpubuild {

// What the files of this machine foretell: leftovers of builds with another toolchain, and libraries that do
// not fit the chosen one. Only reads.
Findings check_files(const Needs& needs, const Toolchain& toolchain, const Inventory& inventory);

}  // namespace gpubuild
