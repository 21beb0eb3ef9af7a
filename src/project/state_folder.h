#pragma once

#include <string>
#include <string_view>

// DIR/.gpubuild/ holds the patch journal, the build's log and its intermediate files.
namespace gpubuild {

// Throws Error if the way there leads through a link, as it might in a stranger's tree.
std::string state_path(const std::string& project, std::string_view name);
// The same, after making the folder and telling git to ignore it.
std::string prepared_state_path(const std::string& project, std::string_view name);

}  // namespace gpubuild
