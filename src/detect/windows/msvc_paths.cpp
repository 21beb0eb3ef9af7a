#include "detect/windows/msvc_paths.h"

#include "base/path.h"
#include "model/inventory.h"
#include "model/tool_names.h"
#include "platform/files.h"

namespace gpubuild {

std::string vc_folder_of(const std::string& path) {
  for (std::string folder = path, below; folder != below; below = folder, folder = parent_of(folder)) {
    if (to_lower(file_name(folder)) == "vc") {
      return folder;
    }
  }
  return "";
}

std::string toolset_folder_of(const std::string& cl) {
  for (std::string folder = cl, below; folder != below; below = folder, folder = parent_of(folder)) {
    if (to_lower(file_name(folder)) == "bin") {
      return parent_of(folder);
    }
  }
  return "";
}

bool targets_x86(const std::string& cl) {
  const std::string folder = to_lower(file_name(to_lower(cl).ends_with(".exe") ? parent_of(cl) : cl));
  return !vc_folder_of(cl).empty() && (folder.ends_with("x86") || folder == "bin");
}

std::vector<Lead> named_compilers(const std::string& hint, const Search& search) {
  std::vector<Lead> leads;
  const auto add = [&](const std::string& value, const std::string& origin) {
    std::string path = search.locate(replace_all(value, "\"", ""));
    path = is_folder(path) ? join_path(path, "cl.exe") : path;
    if (to_lower(file_name(path)) == "cl.exe" && is_program(path)) {
      leads.push_back({real_path(path), origin});
    }
  };
  add(hint, "--host-compiler");
  for (const std::string& name : compiler_variables()) {
    add(compiler_named_by(name, search.environment().get(name)), name);
  }
  add("cl.exe", origin_default);
  return leads;
}

}  // namespace gpubuild
