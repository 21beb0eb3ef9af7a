#pragma once

#include <string>
#include <string_view>

namespace gpubuild {

// The text with *** for the passwords and tokens in its addresses. JSON stays JSON.
std::string without_credentials(std::string_view text);

}  // namespace gpubuild
