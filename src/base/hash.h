#pragma once

#include <string>
#include <string_view>

namespace gpubuild {

// XXH3-128 as 32 hex digits, the same on every platform. It finds changes; it is not cryptographic.
std::string hash_of(std::string_view bytes);

}  // namespace gpubuild
