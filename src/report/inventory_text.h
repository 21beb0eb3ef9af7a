#pragma once

#include <string>

#include "detect/inventory.h"
#include "report/style.h"

namespace gpubuild {

// The report of `detect`.
std::string inventory_text(const Inventory& inventory, const Style& style);

std::string gpu_text(const Gpu& gpu);        // "architecture 9.0, 80 GiB"
std::string torch_text(const Torch& torch);  // "built with CUDA 13.0"

}  // namespace gpubuild
