#include "env/windows_variables.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "detect/variable_names.h"
#include "detect/windows_facts.h"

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

}  // namespace gpubuild
