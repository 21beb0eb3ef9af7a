#include "env/shells.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/quoting.h"
#include "platform/host.h"

namespace gpubuild {
namespace {

// A backslash before each of the characters.
std::string backslashed(std::string_view text, std::string_view special) {
  std::string result;
  for (char c : text) {
    result.append(special.contains({&c, 1}) ? "\\" : "").push_back(c);
  }
  return result;
}

std::string quote_for_cmake(std::string_view text) {
  return '"' + replace_all(backslashed(text, "\\\"$@"), "\r", "\\r") + '"';
}

std::string quote_for_powershell(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (std::ranges::all_of(text, is_plain)) {
    return "'" + replace_all(text, "'", "''") + "'";
  }
  std::string encoded;
  for (char c : text) {
    encoded += is_plain(c) && c != '%' && c != '\'' ? std::string(1, c)
                                                    : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return "[Uri]::UnescapeDataString('" + encoded + "')";
}

std::string posix_spelling(const std::string& folder, Subsystem subsystem) {
  std::string slashed = replace_all(folder, "\\", "/");
  if (!is_windows_path(folder) || folder[1] != ':') {
    return slashed;
  }
  const std::string_view drives = subsystem == Subsystem::Cygwin ? "/cygdrive/" : "/";
  return fmt::format("{}{}{}", drives, to_lower(folder.substr(0, 1)), slashed.substr(2));
}

std::string escape_for_azure(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "%", "%AZP25"), "\r", "%0D"), "\n", "%0A");
}

}  // namespace

std::string sh_script(const Settings& settings) {
  std::string script;
  for (const std::string& name : settings.unset) {
    script += fmt::format("unset {}\n", name);
  }
  for (const auto& [name, value] : settings.variables) {
    script += fmt::format("export {}={}\n", name, quote_for_sh(value));
  }
  return script;
}

std::string fish_script(const Settings& settings) {
  std::string script;
  for (const std::string& name : settings.unset) {
    script += fmt::format("set -e {};\n", name);
  }
  // fish splits the value of a name that ends in PATH at colons by itself.
  for (const auto& [name, value] : settings.variables) {
    script += fmt::format("set -gx {} '{}';\n", name, backslashed(value, "\\'"));
  }
  return script;
}

std::string powershell_script(const Settings& settings) {
  std::string script;
  for (const std::string& name : settings.unset) {
    script += fmt::format("$env:{} = $null\n", name);
  }
  for (const auto& [name, value] : settings.variables) {
    script += fmt::format("$env:{} = {}\n", name, quote_for_powershell(value));
  }
  return script;
}

std::string cmake_script(const Settings& settings) {
  const std::multimap<std::string, std::string> cache_entries{{"CC", "CMAKE_C_COMPILER"},
                                                              {"CUDAARCHS", "CMAKE_CUDA_ARCHITECTURES"},
                                                              {"CUDACXX", "CMAKE_CUDA_COMPILER"},
                                                              {"CUDAHOSTCXX", "CMAKE_CUDA_HOST_COMPILER"},
                                                              {"CUDAHOSTCXX", "CMAKE_CXX_COMPILER"},
                                                              {"CUDAHOSTCXX", "CUDA_HOST_COMPILER"},
                                                              {"CUDAToolkit_ROOT", "CUDAToolkit_ROOT"},
                                                              {"CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"}};
  std::string script;
  for (const std::string& name : settings.unset) {
    script += fmt::format("unset(ENV{{{}}})\n", name);
  }
  for (const auto& [name, value] : settings.variables) {
    script += fmt::format("set(ENV{{{}}} {})\n", name, quote_for_cmake(value));
    // CMake copies these into files of its own without escaping a backslash.
    const std::string slashed = is_windows_path(value) ? replace_all(value, "\\", "/") : value;
    for (auto [entry, end] = cache_entries.equal_range(name); entry != end; ++entry) {
      script += fmt::format("set({} {} CACHE STRING \"\")\n", entry->second, quote_for_cmake(slashed));
    }
  }
  return script;
}

std::string azure_commands(const Settings& settings) {
  std::string commands;
  for (const std::string& name : settings.unset) {
    commands += fmt::format("##vso[task.setvariable variable={}]\n", name);
  }
  for (const auto& [name, value] : settings.variables) {
    if (name != "PATH") {
      commands += fmt::format("##vso[task.setvariable variable={}]{}\n", name, escape_for_azure(value));
    }
  }
  for (const std::string& folder : std::views::reverse(settings.path_additions)) {
    commands += fmt::format("##vso[task.prependpath]{}\n", escape_for_azure(folder));
  }
  return commands;
}

std::string github_env_lines(const Settings& settings) {
  std::string lines;
  for (const std::string& name : settings.unset) {
    lines += name + "=\n";  // the runner cannot unset
  }
  for (const auto& [name, value] : settings.variables) {
    lines += value.find_first_of("\r\n") == std::string::npos
                 ? fmt::format("{}={}\n", name, value)
                 : fmt::format("{0}<<{2}\n{1}\n{2}\n", name, value, hash_of(value));
  }
  return lines;
}

std::string github_path_lines(const Settings& settings) {
  std::string lines;
  for (const std::string& folder : std::views::reverse(settings.path_additions)) {
    if (folder.find_first_of("\r\n") != std::string::npos) {
      throw Error("GITHUB_PATH cannot hold a folder with a line break in its name: " + folder);
    }
    lines += folder + "\n";
  }
  return lines;
}

Settings for_posix_shell(Settings settings, Subsystem subsystem) {
  for (auto& [name, value] : settings.variables) {
    if (name == "PATH") {
      Strings folders;
      for (std::string_view folder : split(value, ";")) {
        folders.push_back(posix_spelling(std::string(folder), subsystem));
      }
      value = join(folders, ":");
    } else if (name == "CL" || name.starts_with("NVCC_")) {
      // On their way to a Windows program, options with a slash would be taken for paths.
      value = replace_all(value, "/Zc:", "-Zc:");
    }
  }
  return settings;
}

std::string calling_shell(const Variables& environment) {
  std::string parent = to_lower(before(parent_program_name(), "."));
  if (parent == "pwsh" || parent == "powershell" || parent == "powershell_ise") {
    return "powershell";
  }
  if (parent == "fish" || parent == "cmd") {
    return parent;
  }
  const bool is_posix = host_os != Os::Windows || parent.ends_with("sh") || environment.has("MSYSTEM");
  return is_posix ? "sh" : "cmd";
}

}  // namespace gpubuild
