#include "project/state_folder.h"

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/writing.h"

namespace gpubuild {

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
