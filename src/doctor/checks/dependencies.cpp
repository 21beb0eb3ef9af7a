#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "doctor/checks/checks.h"
#include "platform/files.h"
#include "platform/process.h"
#include "project/submodules.h"

namespace gpubuild {
namespace {

// Whether a setup.py gives the folder as a path, and so cannot do without it.
bool script_needs(const Project& project, const ProjectBuild& build, const std::string& submodule) {
  if (!build.is_python() || !submodule.starts_with(build.prefix())) {
    return false;
  }
  const Script script = project.script_of(build);
  const auto names_it = [path = submodule.substr(build.prefix().size()) +
                                "/"](const Script::Statement& statement) {
    return std::ranges::any_of(statement.words,
                               [&](const std::string& word) { return (word + "/").starts_with(path); });
  };
  return !script.mentions("submodule") && std::ranges::any_of(script.statements(), names_it);
}

void check_submodules(const Project& project, Os os, Findings& findings) {
  Strings empty;
  for (const Submodule& submodule : empty_submodules(project.folder)) {
    empty.push_back(submodule.path);
  }
  if (empty.empty()) {
    return;
  }
  const auto is_stopped = [&](const ProjectBuild& build) {
    return std::ranges::any_of(empty,
                               [&](const std::string& path) { return script_needs(project, build, path); });
  };
  const bool is_checkout = kind_of(join_path(project.folder, ".git")) != FileKind::Missing;
  findings.push_back(
      {"third-party-headers-missing",
       !project.builds.empty() && std::ranges::all_of(project.builds, is_stopped) ? Severity::Error
                                                                                  : Severity::Warning,
       fmt::format("{} {} empty: {}", count_of(empty.size(), "submodule"), empty.size() == 1 ? "is" : "are",
                   join(empty, ", ")),
       is_checkout ? "a clone without --recursive leaves submodules out"
                   : "a downloaded archive leaves submodules out",
       is_checkout
           ? command_line({"git", "-C", project.folder, "submodule", "update", "--init", "--recursive"}, os)
           : "get the project with git clone --recursive"});
}

void check_build_tool(const Project& project, const Inventory& inventory, Findings& findings) {
  if (const std::string_view tool = project.tool(); !tool.empty() && inventory.tool(tool) == nullptr &&
                                                    !find_program(std::string(tool), inventory.variables)) {
    findings.push_back({"build-tool-missing", Severity::Warning,
                        fmt::format("{} needs {}, which is not on PATH", project.builds[0].script, tool), "",
                        fmt::format("install {} with the system's package manager or conda", tool)});
  }
}

}  // namespace

std::optional<Finding> check_prerequisite(const Prerequisite& wanted, const Variables& environment) {
  const std::string folder = environment.get(wanted.variable);
  if (!folder.empty() && !find_paths(folder, wanted.holds).empty()) {
    return std::nullopt;
  }
  return Finding{"library-missing", Severity::Error, "the project needs " + wanted.name,
                 folder.empty() ? wanted.variable + " is not set"
                                : fmt::format("{}={} holds no {}", wanted.variable, folder, wanted.holds),
                 fmt::format("install {} and set {} to its folder", wanted.name, wanted.variable)};
}

Findings check_dependencies(const Project& project, const Inventory& inventory, const Variables& environment,
                            bool on_this_machine) {
  Findings findings;
  if (project.folder.empty()) {
    return findings;
  }
  check_submodules(project, inventory.os, findings);
  if (on_this_machine) {
    check_build_tool(project, inventory, findings);
    for (const Prerequisite& prerequisite : project.profile.prerequisites) {
      if (const std::optional<Finding> missing = check_prerequisite(prerequisite, environment)) {
        findings.push_back(*missing);
      }
    }
    append(findings, missing_libraries(project, inventory, environment));
  }
  return findings;
}

Findings check_opencl_project(const Profile& profile, const Inventory& inventory) {
  Findings findings{{"opencl-project", Severity::Note,
                     profile.name + " runs CUDA source on OpenCL, so no CUDA toolkit is chosen"}};
  const bool on_windows = inventory.os == Os::Windows;
  const auto suits = [&](const HostCompiler& compiler) {
    return compiler.problem.empty() &&
           (!on_windows || (compiler.kind == CompilerKind::Msvc && profile.msvc.admits(compiler.version)));
  };
  if (std::ranges::none_of(inventory.compilers, suits)) {
    findings.push_back({on_windows ? FindingId("msvc-not-installed") : FindingId("host-cxx-missing"),
                        Severity::Error,
                        fmt::format("{} needs {}", profile.name,
                                    on_windows ? trim("MSVC " + profile.msvc.str()) : "a C++ compiler"),
                        "", on_windows ? "install Visual Studio's C++ build tools" : "install g++"});
  }
  return findings;
}

}  // namespace gpubuild
