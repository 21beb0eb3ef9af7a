#pragma once

#include <string>
#include <string_view>

#include "detect/inventory.h"

namespace gpubuild {

// The document of `detect --json`. Fields are only ever added, and a missing one reads as unknown.
std::string inventory_document(const Inventory& inventory);
// Throws Error naming `source` and the field at fault.
Inventory parse_inventory(std::string_view text, std::string_view source);

}  // namespace gpubuild
