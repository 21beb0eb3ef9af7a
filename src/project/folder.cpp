#include "project/folder.h"

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/writing.h"

namespace gpubuild {

Strings project_files(const std::string& folder, Walk walk) {
  constexpr std::size_t most_files = 1000000;
  const Strings foreign{".git",        ".gpubuild",    "CMakeFiles",   "build-gpubuild",
                        "__pycache__", "node_modules", "site-packages"};
  const auto marks_environment = [](const FolderEntry& entry) {
    return entry.name == "pyvenv.cfg" || entry.name == "conda-meta";
  };
  Strings files;
  for (std::deque<std::string> pending{""}; !pending.empty(); pending.pop_front()) {
    const std::string& prefix = pending.front();
    const std::vector<FolderEntry> entries = list_folder(join_path(folder, prefix));
    if (!prefix.empty() && std::ranges::any_of(entries, marks_environment)) {
      continue;
    }
    for (const FolderEntry& entry : entries) {
      const std::string path = prefix + entry.name;
      if (entry.kind == FileKind::Folder &&
          (walk == Walk::IntoHiddenFolders || !entry.name.starts_with('.')) &&
          !std::ranges::contains(foreign, entry.name)) {
        pending.push_back(path + "/");
      } else if (entry.kind == FileKind::File ||
                 (entry.kind == FileKind::Link && is_file(join_path(folder, path)))) {
        files.push_back(path);
      }
    }
    if (files.size() > most_files) {
      throw Error(folder + " holds more than a million files; name the folder of the code");
    }
  }
  return files;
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
  }
  return state_path(project, name);
}

}  // namespace gpubuild
