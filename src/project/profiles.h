#pragma once

#include <string>

#include "project/project.h"

namespace gpubuild {

bool is_option_name(std::string_view name);

// A bundled profile's name, or a file. Throws Error naming what is wrong with it.
Profile load_profile(const std::string& name_or_file);
// The tree's own gpubuild.json, else the bundled profile that matches it, else an empty one.
Profile recognize_profile(const std::string& folder);

}  // namespace gpubuild
