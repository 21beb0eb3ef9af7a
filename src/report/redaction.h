#pragma once

#include <string>
#include <string_view>

#include "base/variables.h"

namespace gpubuild {

// Replaces this user's and this machine's names wherever they stand in a report.
std::string redact(std::string_view text, const Variables& environment, std::string_view host);

}  // namespace gpubuild
