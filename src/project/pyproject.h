#pragma once

#include <optional>
#include <string>

#include "base/text.h"

namespace gpubuild {

// The names, in lower case, of what a pyproject.toml's [build-system] requires. Nothing if it has no such
// list, or is no TOML, which pip will report.
std::optional<Strings> build_requirements(const std::string& path);

}  // namespace gpubuild
