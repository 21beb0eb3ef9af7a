#include "project/dependencies.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "platform/files.h"
#include "platform/shared_library.h"
#include "project/builds.h"
#include "project/libraries.h"
#include "project/tree.h"

namespace gpubuild {
namespace {

Strings submodules_of(const std::string& folder) {
  Strings paths;
  const std::string text = read_script(join_path(folder, ".gitmodules"));
  for (const std::string_view line : lines_of(text)) {
    const std::string path = replace_all(trim(after(line, "=")), "\"", "");
    if (to_lower(trim(before(line, "="))) == "path" && !path.empty() && !is_absolute(path) &&
        !std::ranges::contains(split(path, "/\\"), "..")) {
      paths.push_back(path);
    }
  }
  return paths;
}

// A submodule that is listed but has no folder was removed, unless git did not make this tree.
void find_empty_submodules(const std::string& root, const std::string& prefix, int depth, Strings& empty) {
  const std::string folder = join_path(root, prefix);
  const bool is_checkout = kind_of(join_path(folder, ".git")) != FileKind::Missing;
  for (const std::string& path : submodules_of(folder)) {
    const std::string full = join_path(folder, path);
    if (std::ranges::all_of(list_folder(full),
                            [](const FolderEntry& entry) { return entry.name == ".git"; })) {
      if (is_folder(full) || !is_checkout) {
        add_once(empty, prefix + path);
      }
    } else if (depth < 8 && real_path(full) == full && full != folder) {
      find_empty_submodules(root, prefix + path + "/", depth + 1, empty);
    }
  }
}

// Whether a setup.py gives the folder as a path, and so cannot do without it.
bool script_needs(const Needs& needs, const ProjectBuild& build, const std::string& submodule) {
  if (build.system != BuildSystem::Setuptools || !submodule.starts_with(build.prefix())) {
    return false;
  }
  const std::string script = replace_all(read_script(join_path(needs.folder, build.script)), "'", "\"");
  const std::string path = "\"" + submodule.substr(build.prefix().size());
  return !script.contains("submodule") && (script.contains(path + "\"") || script.contains(path + "/"));
}

void check_submodules(const Needs& needs, Os os, Findings& findings) {
  const Strings empty = empty_submodules(needs.folder);
  if (empty.empty()) {
    return;
  }
  const auto is_stopped = [&](const ProjectBuild& build) {
    return std::ranges::any_of(empty,
                               [&](const std::string& path) { return script_needs(needs, build, path); });
  };
  const bool is_checkout = kind_of(join_path(needs.folder, ".git")) != FileKind::Missing;
  findings.push_back(
      {"third-party-headers-missing",
       !needs.builds.empty() && std::ranges::all_of(needs.builds, is_stopped) ? Severity::Error
                                                                              : Severity::Warning,
       fmt::format("{} {} empty: {}", count_of(empty.size(), "submodule"), empty.size() == 1 ? "is" : "are",
                   join(empty, ", ")),
       is_checkout ? "a clone without --recursive leaves submodules out"
                   : "a downloaded archive leaves submodules out",
       is_checkout
           ? command_line({"git", "-C", needs.folder, "submodule", "update", "--init", "--recursive"}, os)
           : "get the project with git clone --recursive"});
}

void check_build_tools(const Needs& needs, const Inventory& inventory, Findings& findings) {
  const auto require = [&](const std::string& tool, const std::string& file) {
    if (inventory.tool(tool) == nullptr) {
      findings.push_back({"build-tool-missing", Severity::Warning,
                          fmt::format("{} needs {}, which is not on PATH", file, tool), "",
                          "install " + tool + " with the system's package manager or conda"});
    }
  };
  if (needs.build_system == BuildSystem::CMake || needs.build_system == BuildSystem::Make) {
    require(needs.build_system == BuildSystem::CMake ? "cmake" : "make", needs.builds[0].script);
  }
}

void check_prerequisite(const Prerequisite& wanted, const Variables& environment, Findings& findings) {
  const std::string folder = environment.get(wanted.variable);
  if (folder.empty() || find_paths(folder, wanted.holds).empty()) {
    findings.push_back({"library-missing", Severity::Error, "the project needs " + wanted.name,
                        folder.empty()
                            ? wanted.variable + " is not set"
                            : fmt::format("{}={} holds no {}", wanted.variable, folder, wanted.holds),
                        fmt::format("install {} and set {} to its folder", wanted.name, wanted.variable)});
  }
}

bool has_opencl_platform(Os os) {
  const std::optional<SharedLibrary> loader =
      SharedLibrary::open(os == Os::Windows ? "OpenCL.dll" : "libOpenCL.so.1");
  const auto list = loader ? loader->function<int(unsigned, void*, unsigned*)>("clGetPlatformIDs") : nullptr;
  unsigned count = 0;
  return list != nullptr && list(0, nullptr, &count) == 0 && count > 0;
}

}  // namespace

Strings empty_submodules(const std::string& folder) {
  Strings empty;
  find_empty_submodules(folder, "", 0, empty);
  return empty;
}

Findings check_dependencies(const Needs& needs, const Inventory& inventory, const Variables& environment,
                            bool on_this_machine) {
  Findings findings;
  if (needs.folder.empty()) {
    return findings;
  }
  check_submodules(needs, inventory.os, findings);
  if (on_this_machine) {
    check_build_tools(needs, inventory, findings);
    for (const Prerequisite& prerequisite : needs.profile.prerequisites) {
      check_prerequisite(prerequisite, environment, findings);
    }
    append(findings, missing_libraries(needs, project_files(needs.folder), inventory, environment));
  }
  return findings;
}

Findings check_opencl_project(const Profile& profile, const Inventory& inventory, bool on_this_machine) {
  Findings findings{{"opencl-project", Severity::Note,
                     profile.name + " runs CUDA source on OpenCL, so no CUDA toolkit is chosen"}};
  const bool on_windows = inventory.os == Os::Windows;
  const auto suits = [&](const HostCompiler& compiler) {
    return compiler.problem.empty() &&
           (!on_windows || (compiler.kind == CompilerKind::Msvc && profile.msvc.admits(compiler.version)));
  };
  if (std::ranges::none_of(inventory.compilers, suits)) {
    findings.push_back({on_windows ? "msvc-not-installed" : "host-cxx-missing", Severity::Error,
                        fmt::format("{} needs {}", profile.name,
                                    on_windows ? trim("MSVC " + profile.msvc.str()) : "a C++ compiler"),
                        "", on_windows ? "install Visual Studio's C++ build tools" : "install g++"});
  }
  if (on_this_machine && !has_opencl_platform(inventory.os)) {
    findings.push_back({"opencl-missing", Severity::Warning, "there is no OpenCL platform to run a kernel on",
                        "", "building needs none; to run, install the OpenCL driver of the GPU's maker"});
  }
  return findings;
}

}  // namespace gpubuild
