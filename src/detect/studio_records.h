#pragma once

#include <string_view>
#include <vector>

#include "detect/inventory.h"

namespace gpubuild {

// From vswhere's JSON, a list, or from one of the installer's state.json files. Throws Error on any other
// text. Pure.
std::vector<VisualStudio> parse_studio_records(std::string_view text, std::string_view source);

}  // namespace gpubuild
