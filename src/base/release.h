#pragma once

#include <string_view>

namespace gpubuild {

std::string_view release_version();

}  // namespace gpubuild
