#pragma once

#include "base/finding.h"
#include "detect/inventory.h"
#include "project/needs.h"
#include "resolve/toolchain.h"

namespace gpubuild {

// What goes wrong on Windows, and where Windows and Linux meet. Pure.
Findings check_windows(const Inventory& inventory, const Needs& needs, const Resolution& resolution);

}  // namespace gpubuild
