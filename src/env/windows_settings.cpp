#include "env/windows_settings.h"

#include "base/lists.h"
#include "base/path.h"
#include "detect/variable_names.h"
#include "detect/windows_facts.h"

namespace gpubuild {
namespace {

Strings list_names() {
  Strings names{"PATH"};
  append(names, windows_facts().prompt_lists);
  return names;
}

bool is_from_prompt(const std::string& entry, const Variables& current) {
  const std::string folded = to_lower(replace_all(entry, "\\\\", "\\"));
  return is_within(entry, current.get("VSINSTALLDIR")) ||
         std::ranges::any_of(windows_facts().prompt_folders,
                             [&](const std::string& part) { return folded.contains(to_lower(part)); });
}

Strings program_folders(const Toolchain& toolchain, const Inventory& inventory) {
  Strings folders{parent_of(toolchain.cuda.nvcc)};
  add_once(folders, toolchain.cuda.dll_dir);
  // Visual Studio 2015's script does not know that later SDKs keep rc.exe in a folder for each version.
  if (toolchain.sdk && !is_side_by_side(toolchain.host.version)) {
    folders.push_back(toolchain.sdk->tools_dir);
  }
  for (const Tool& tool : inventory.tools) {
    if (tool.problem.empty() && std::ranges::contains(tool.origins, origin_studio)) {
      folders.push_back(parent_of(tool.path));
    }
  }
  std::erase(folders, "");
  return folders;
}

}  // namespace

Strings without_folders(Strings list, const Strings& folders) {
  std::erase_if(list, [&](const std::string& entry) {
    return std::ranges::any_of(folders, [&](const std::string& folder) { return same_path(entry, folder); });
  });
  return list;
}

Variables without_prompt(const Variables& current) {
  Variables plain = current;
  if (!current.has("VSINSTALLDIR")) {
    return plain;
  }
  // What the user had before the prompt stays, wherever it lies. So does what they added since.
  const Strings own =
      current.list(current.has(plain_path_variable) ? plain_path_variable : "__VSCMD_PREINIT_PATH");
  for (const std::string& name : list_names()) {
    Strings entries = current.list(name);
    std::erase_if(entries, [&](const std::string& entry) {
      return is_from_prompt(entry, current) && !std::ranges::contains(own, entry);
    });
    plain.set(name, join(entries, ";"));
  }
  return plain;
}

Settings own_settings(const Toolchain& toolchain, const Inventory& inventory, const Needs& needs,
                      const Variables& current) {
  Overlay overlay = without_links(toolchain);
  overlay.program_folders = program_folders(toolchain, inventory);
  return make_settings(toolchain, overlay, current, needs);
}

Settings activated_settings(const Toolchain& toolchain, const Inventory& inventory, const Needs& needs,
                            const Activation& activation) {
  const Variables& current = inventory.variables;
  const Strings& prompt_variables = windows_facts().prompt_variables;
  const bool is_active = std::ranges::all_of(prompt_variables, [&](const std::string& name) {
    return !activation.variables.has(name) || activation.variables.get(name) == current.get(name);
  });
  const Variables plain = is_active ? current : without_prompt(current);
  const Settings own = own_settings(toolchain, inventory, needs, plain);
  const Variables with_own = own.applied_to(plain);

  Settings settings{.variables = {activation.variables.begin(), activation.variables.end()},
                    .unset = own.unset};
  for (const std::string& name : is_active ? Strings() : prompt_variables) {
    if (current.has(name) && !activation.variables.has(name)) {
      settings.unset.push_back(name);
    }
  }
  for (const auto& variable : own.variables) {
    if (!std::ranges::contains(list_names(), to_upper(variable.first))) {
      settings.variables.push_back(variable);
    }
  }
  for (const std::string& name : list_names()) {
    Strings entries = activation.first.contains(name) ? activation.first.at(name) : Strings();
    if (name == "PATH") {
      settings.path_additions = entries;
      append(settings.path_additions, without_folders(own.path_additions, entries));
    }
    append(entries, without_folders(with_own.list(name), entries));
    append(entries, without_folders(name == "PATH" ? activation.last_on_path : Strings(), entries));
    if (!entries.empty()) {
      settings.variables.emplace_back(name, join(entries, ";"));
    } else if (current.has(name)) {
      settings.unset.push_back(name);
    }
  }
  return settings;
}

}  // namespace gpubuild
