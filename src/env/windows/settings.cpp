#include "env/windows/settings.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "model/tool_names.h"
#include "model/windows_facts.h"

namespace gpubuild {
namespace {

using Assignments = std::vector<std::pair<std::string, std::string>>;

// Visual Studio's generators ignore CUDAHOSTCXX and CUDACXX, and take both choices from here.
std::string generator_toolset(const Toolchain& toolchain) {
  const Version& toolset = toolchain.host.version;
  std::string text = windows_facts().studio_of_toolset(toolset)->platform_toolset;
  if (is_side_by_side(toolset)) {
    // Visual Studio 2017 files its toolsets under two numbers.
    text += ",version=" + toolset.first(toolchain.studio->version < Version{16} ? 2 : 3).str();
  }
  const bool has_x64_host = toolset >= Version{12} && toolchain.host.msvc->arch == "x64";
  return fmt::format("{},cuda={}{}", text, toolchain.cuda.version.first(2).str(),
                     has_x64_host ? ",host=x64" : "");
}

// Ninja refuses a platform or a toolset, so those of another generator have to go.
Assignments generator_variables(const Toolchain& toolchain) {
  const bool is_studio = toolchain.cmake_generator.starts_with("Visual Studio");
  const char* platform = is_studio && toolchain.host.msvc->arch.ends_with("arm64") ? "ARM64" : "x64";
  return {{"CMAKE_GENERATOR", toolchain.cmake_generator},
          {"CMAKE_GENERATOR_PLATFORM", is_studio ? platform : ""},
          {"CMAKE_GENERATOR_TOOLSET", is_studio ? generator_toolset(toolchain) : ""},
          {"CMAKE_GENERATOR_INSTANCE",
           is_studio && toolchain.studio->version >= Version{15} ? toolchain.studio->root : ""}};
}

// cl takes an option with a slash or a dash.
void add_option(Strings& options, const std::string& option) {
  if (!option.empty() && !std::ranges::contains(options, replace_all(option, "/", "-"))) {
    add_once(options, option);
  }
}

// The user's own options stay, less any -ccbin.
Assignments flag_variables(const Toolchain& toolchain, const Variables& current) {
  Strings nvcc = parse_nvcc_flags(current.get("NVCC_APPEND_FLAGS")).others;
  Strings cl = option_words(current.get("CL"));
  for (const CompilerFlags& flags : windows_facts().flags) {
    if (flags.cuda.admits(toolchain.cuda.version)) {
      add_option(nvcc, flags.nvcc);
      add_option(cl, flags.cl);
    }
  }
  Assignments changed;
  for (const auto& [name, options] :
       {std::pair{"NVCC_PREPEND_FLAGS", parse_nvcc_flags(current.get("NVCC_PREPEND_FLAGS")).others},
        {"NVCC_APPEND_FLAGS", nvcc},
        {"CL", cl}}) {
    // Quotes are the user's, and cmd could not set them again.
    if (options != option_words(current.get(name)) || !current.get(name).contains('"')) {
      changed.emplace_back(name, join(options, " "));
    }
  }
  return changed;
}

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

Assignments msvc_variables(const Toolchain& toolchain, const Variables& current) {
  // Without the first two, setuptools sets up the newest Visual Studio by itself. CC and CXX are pasted into
  // commands unquoted, so they leave the folder to PATH.
  Assignments variables{
      {"DISTUTILS_USE_SDK", "1"},          {"MSSdk", "1"}, {"CUDAHOSTCXX", toolchain.host.path},
      {"NVCC_CCBIN", toolchain.host.path}, {"CC", "cl"},   {"CXX", "cl"}};
  if (toolchain.python && toolchain.python->version.starts_with({2, 7})) {
    variables.emplace_back("FORCE_PY27_BUILD", "1");
  }
  append(variables, flag_variables(toolchain, current));
  append(variables, generator_variables(toolchain));
  return variables;
}

Strings library_folders(const Toolchain& toolchain) {
  // PyTorch looks only in lib\x64, which conda's toolkit lacks, and for Python's library only inside a venv.
  Strings folders{toolchain.cuda.library_dir};
  if (toolchain.python && toolchain.python->has_headers) {
    folders.push_back(join_path(parent_of(toolchain.python->include_dir), "libs"));
  }
  std::erase(folders, "");
  return folders;
}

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

Settings own_settings(const Toolchain& toolchain, const Inventory& inventory, const Project& project,
                      const Variables& current) {
  Overlay overlay = without_links(toolchain);
  overlay.program_folders = program_folders(toolchain, inventory);
  return make_settings(toolchain, overlay, current, project);
}

Settings activated_settings(const Toolchain& toolchain, const Inventory& inventory, const Project& project,
                            const Activation& activation) {
  const Variables& current = inventory.variables;
  const Strings& prompt_variables = windows_facts().prompt_variables;
  const bool is_active = std::ranges::all_of(prompt_variables, [&](const std::string& name) {
    return !activation.variables.has(name) || activation.variables.get(name) == current.get(name);
  });
  const Variables plain = is_active ? current : without_prompt(current);
  const Settings own = own_settings(toolchain, inventory, project, plain);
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
