#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace gpubuild {

// libtool and others keep objects in hidden folders.
enum class Walk { Visible, IntoHiddenFolders };

// Paths are as project_files() gives them. A folder's ends in '/', and the top one's is empty.
struct Listing {
  Strings files;
  Strings folders;
  Strings linked_folders;
  Strings unreadable_folders;
  bool is_whole = true;
};

// Python's or conda's.
bool is_environment(const std::string& folder);

// Stops once it has more than `most_files`.
Listing list_some(const std::string& folder, Walk walk, std::size_t most_files);
// Throws Error beyond a million files.
Listing list_project(const std::string& folder, Walk walk = Walk::Visible);

// The project's own files, relative to it, with '/', shallowest first. Links to folders are not followed.
// Hidden folders, Python and conda environments and CMake's and gpubuild's build folders are not the
// project's own. Throws Error beyond a million files.
Strings project_files(const std::string& folder, Walk walk = Walk::Visible);

// DIR/.gpubuild/ holds the patch journal, the build's log and its intermediate files.

// Throws Error if the way there leads through a link, as it might in a stranger's tree.
std::string state_path(const std::string& project, std::string_view name);
// The same, after making the folder and telling git to ignore it.
std::string prepared_state_path(const std::string& project, std::string_view name);
// After a run as root, so that the project's owner can go on. A saved source stays with that source's owner.
void give_state_to_owner(const std::string& project);

}  // namespace gpubuild
