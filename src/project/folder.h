#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace gpubuild {

// libtool and others keep objects in hidden folders.
enum class Walk { Visible, IntoHiddenFolders };

// The project's own files, relative to it, with '/', shallowest first. Links to folders are not followed.
// Hidden folders, Python and conda environments and CMake's and gpubuild's build folders are not the
// project's own. Throws Error beyond a million files.
Strings project_files(const std::string& folder, Walk walk = Walk::Visible);

// DIR/.gpubuild/ holds the patch journal, the build's log and its intermediate files.

// Throws Error if the way there leads through a link, as it might in a stranger's tree.
std::string state_path(const std::string& project, std::string_view name);
// The same, after making the folder and telling git to ignore it.
std::string prepared_state_path(const std::string& project, std::string_view name);

}  // namespace gpubuild
