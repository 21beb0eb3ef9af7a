#pragma once

#include <vector>

#include "detect/inventory.h"
#include "detect/search.h"

namespace gpubuild {

// NVIDIA's, AMD's and Intel's GPUs, from sysfs or the registry. Needs no driver.
std::vector<PciCard> detect_cards(const Search& search);

}  // namespace gpubuild
