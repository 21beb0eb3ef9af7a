#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "detect/inventory.h"
#include "detect/opencl.h"

// GPUs that CUDA cannot use. Pure.
namespace gpubuild {

// "AMD Ellesmere [Radeon RX 470]"
std::string describe(const PciCard& card);

// Why CUDA has no GPU, when the PCI bus tells.
std::optional<Finding> unusable_card(const Inventory& inventory, Severity severity);

Findings check_opencl(const std::vector<OpenClDevice>& devices);

}  // namespace gpubuild
