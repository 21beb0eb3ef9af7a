#include "detect/private_toolchains.h"

#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"

namespace gpubuild {

std::string private_toolchains_folder(const Variables& environment) {
  if (const std::string chosen = environment.get("GPUBUILD_DATA_DIR"); !chosen.empty()) {
    return join_path(absolute_path(chosen), "toolchains");
  }
  // On Windows, LOCALAPPDATA\gpubuild is the cache, which may be deleted at any time.
  using Places = std::vector<std::pair<const char*, const char*>>;
  const Places places =
      environment.os() == Os::Windows
          ? Places{{"LOCALAPPDATA", "gpubuild-data/toolchains"}}
          : Places{{"XDG_DATA_HOME", "gpubuild/toolchains"}, {"HOME", ".local/share/gpubuild/toolchains"}};
  for (const auto& [variable, relative] : places) {
    if (const std::string base = environment.get(variable); is_absolute(base)) {
      return join_path(base, relative);
    }
  }
  return "";
}

Strings private_toolchain_roots(const Variables& environment) {
  const std::string folder = private_toolchains_folder(environment);
  Strings roots;
  for (const FolderEntry& entry : folder.empty() ? std::vector<FolderEntry>() : list_folder(folder)) {
    if (const std::string prefix = join_path(folder, entry.name);
        is_file(join_path(prefix, complete_marker))) {
      const Strings wheels = find_paths(prefix, "nvidia/cu*");
      append(roots, wheels.empty() ? Strings{prefix} : wheels);
    }
  }
  return roots;
}

}  // namespace gpubuild
