#include "project/folder.h"

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/permissions.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

bool marks_environment(const FolderEntry& entry) {
  return entry.name == "pyvenv.cfg" || entry.name == "conda-meta";
}

}  // namespace

bool is_environment(const std::string& folder) {
  return std::ranges::any_of(list_folder(folder), marks_environment);
}

Listing list_some(const std::string& folder, Walk walk, std::size_t most_files) {
  const Strings foreign{".git",        ".gpubuild",    "CMakeFiles",    "build-gpubuild",
                        "__pycache__", "node_modules", "site-packages", "lost+found"};
  Listing listing;
  for (std::deque<std::string> pending{""}; !pending.empty() && listing.is_whole; pending.pop_front()) {
    const std::string& prefix = pending.front();
    const std::vector<FolderEntry> entries = list_folder(join_path(folder, prefix));
    if (!prefix.empty() && std::ranges::any_of(entries, marks_environment)) {
      continue;
    }
    const bool is_unreadable = entries.empty() && !may_list(join_path(folder, prefix));
    (is_unreadable ? listing.unreadable_folders : listing.folders).push_back(prefix);
    for (const FolderEntry& entry : entries) {
      const std::string path = prefix + entry.name;
      const bool is_linked = entry.kind == FileKind::Link;
      const FileKind kind = is_linked ? kind_of(join_path(folder, path)) : entry.kind;
      if (kind == FileKind::File) {
        listing.files.push_back(path);
      } else if (kind == FileKind::Folder &&
                 (walk == Walk::IntoHiddenFolders || !entry.name.starts_with('.')) &&
                 !std::ranges::contains(foreign, entry.name)) {
        is_linked ? listing.linked_folders.push_back(path + "/") : pending.push_back(path + "/");
      }
    }
    listing.is_whole = listing.files.size() <= most_files;
  }
  return listing;
}

Listing list_project(const std::string& folder, Walk walk) {
  constexpr std::size_t most_files = 1000000;
  Listing listing = list_some(folder, walk, most_files);
  if (!listing.is_whole) {
    throw Error(folder + " holds more than a million files; name the folder of the code");
  }
  return listing;
}

Strings project_files(const std::string& folder, Walk walk) {
  return list_project(folder, walk).files;
}

std::string state_path(const std::string& project, std::string_view name) {
  const std::string folder = join_path(project, ".gpubuild");
  std::string path = join_path(folder, name);
  for (const std::string& part : {folder, parent_of(path), path}) {
    if (is_link(part) || kind_of(part) == FileKind::Other) {
      throw Error(part + " is a link or a device, so gpubuild cannot keep its records there; remove it");
    }
  }
  return path;
}

std::string prepared_state_path(const std::string& project, std::string_view name) {
  if (const std::string ignore = state_path(project, ".gitignore"); !is_file(ignore)) {
    write_file(ignore, "*\n");
    give_to_folders_owner(parent_of(ignore));
  }
  return state_path(project, name);
}

void give_state_to_owner(const std::string& project) {
  const std::string folder = parent_of(state_path(project, "blobs"));
  for (const FolderEntry& entry : list_folder(folder)) {
    if (entry.name != "blobs") {
      give_to_folders_owner(join_path(folder, entry.name));
    }
  }
}

}  // namespace gpubuild
