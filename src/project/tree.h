#pragma once

#include <string>

#include "base/text.h"

namespace gpubuild {

// libtool and others keep objects in hidden folders.
enum class Walk { Visible, IntoHiddenFolders };

// The project's own files, relative to it, with '/', shallowest first. Links to folders are not followed.
// Hidden folders, Python and conda environments and CMake's and gpubuild's build folders are not the
// project's own. Throws Error beyond a million files.
Strings project_files(const std::string& folder, Walk walk = Walk::Visible);

}  // namespace gpubuild
