#pragma once

#include "base/finding.h"
#include "detect/inventory.h"
#include "project/needs.h"
#include "resolve/toolchain.h"

namespace gpubuild {

// What would go wrong besides the choice of toolchain: the GPU, Python, PyTorch and the build tools. Pure.
Findings check_machine(const Inventory& inventory, const Needs& needs, const Resolution& resolution,
                       bool require_gpu);

}  // namespace gpubuild
