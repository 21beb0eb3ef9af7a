#pragma once

#include <string>

#include "model/inventory.h"
#include "model/toolchain.h"
#include "project/project.h"

namespace gpubuild {

// A batch file that calls vcvarsall.bat and then makes our settings, in UTF-8 with CRLF. Throws Error for a
// value that cmd cannot hold. Pure.
std::string cmd_script(const Toolchain& toolchain, const Inventory& inventory, const Project& project);

}  // namespace gpubuild
