#include <algorithm>

#include "base/path.h"
#include "detect/detectors.h"
#include "platform/files.h"
#include "platform/host.h"

// WSL, Cygwin and MSYS2, and the programs of one system that they put within reach of the other's builds.
namespace gpubuild {
namespace {

bool has_file(const std::string& folder, const char* name) {
  return is_file(join_path(folder, name));
}

std::vector<Tool> windows_tools_in_wsl(const Search& search) {
  std::vector<Tool> tools;
  const auto add = [&](const std::string& name, const std::string& folder, const std::string& origin) {
    const bool known = std::ranges::contains(tools, name, &Tool::name);
    if (const std::string path = join_path(folder, name + ".exe");
        !known && is_absolute(path) && is_file(path)) {
      tools.push_back({.name = name, .path = path, .origins = {origin}});
    }
  };
  for (const std::string& name : toolkit_variables()) {
    add("nvcc", join_path(search.environment().get(name), "bin"), name);
  }
  // Each look at a Windows drive is slow, so only folders with a likely name are tried.
  for (const std::string& folder : search.path_folders()) {
    if (to_lower(folder).contains("cuda")) {
      add("nvcc", folder, "PATH");
    } else if (folder.contains("/VC/")) {
      add("cl", folder, "PATH");
    }
  }
  return tools;
}

std::vector<Tool> gnu_tools_on_windows(const Inventory& inventory, const Search& search) {
  std::vector<Tool> tools;
  if (const std::string link = search.locate("link.exe");
      !link.empty() && !has_file(parent_of(link), "cl.exe")) {
    tools.push_back({.name = "link", .path = link, .origins = {origin_default}});
  }
  if (const std::optional<Python>& python = inventory.python) {
    for (const char* runtime : {"msys-2.0.dll", "cygwin1.dll", "libpython3.dll"}) {
      if (has_file(parent_of(python->path), runtime)) {
        tools.push_back({.name = "python", .path = python->path, .origins = python->origins});
        break;
      }
    }
  }
  return tools;
}

}  // namespace

Subsystem detect_subsystem(const Search& search) {
  const Variables& environment = search.environment();
  if (environment.os() != Os::Windows) {
    const std::string kernel = try_read(search.system_path("proc/sys/kernel/osrelease")).value_or("");
    return environment.has("WSL_DISTRO_NAME") || to_lower(kernel).contains("microsoft") ? Subsystem::Wsl
                                                                                        : Subsystem::None;
  }
  if (environment.has("MSYSTEM")) {
    return Subsystem::Msys;
  }
  const auto is_cygwin = [](const std::string& folder) { return has_file(folder, "cygwin1.dll"); };
  if (environment.has("SHELL") && std::ranges::any_of(search.path_folders(), is_cygwin)) {
    return Subsystem::Cygwin;
  }
  const bool from_wsl =
      to_lower(current_folder()).starts_with(R"(\\wsl)") ||
      std::ranges::contains(Strings{"wsl.exe", "wslhost.exe"}, to_lower(parent_program_name()));
  return from_wsl ? Subsystem::Wsl : Subsystem::None;
}

std::vector<Tool> detect_foreign_tools(const Inventory& inventory, const Search& search) {
  if (inventory.os == Os::Windows) {
    return gnu_tools_on_windows(inventory, search);
  }
  return inventory.subsystem == Subsystem::Wsl ? windows_tools_in_wsl(search) : std::vector<Tool>();
}

}  // namespace gpubuild
