#pragma once

#include <vector>

#include "detect/inventory.h"

namespace gpubuild {

// Sets each GPU's `visible` as CUDA reads CUDA_VISIBLE_DEVICES, which NVML ignores. Pure.
void mark_visible(std::vector<Gpu>& gpus, const Variables& environment);

}  // namespace gpubuild
