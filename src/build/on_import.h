#pragma once

#include "base/finding.h"
#include "base/os.h"
#include "project/needs.h"

namespace gpubuild {

// For a project that has no build but compiles when it is imported: the command to run it with. `pins` are
// the flags that chose the toolchain. None for any other project.
Findings advice_for_import(const Needs& needs, const Strings& pins, Os os);

}  // namespace gpubuild
