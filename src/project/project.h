#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"
#include "project/build_system.h"

namespace gpubuild {

// CMake cache entries or Make variables, by name.
using BuildOptions = std::map<std::string, std::string>;

// Something installed that the project finds through a variable, which `build` also passes as an option.
struct Prerequisite {
  std::string name;
  std::string variable;
  std::string holds;  // a path within its folder; each part may hold one '*'
};

// Facts about a project: its limits, settings and rules. docs/profiles.md has the file format.
struct Profile {
  std::string name;   // empty when the project has none
  Strings recognize;  // files that, together, mark the project's tree
  VersionRange cuda;
  VersionRange torch;
  VersionRange python;
  VersionRange gcc;
  VersionRange clang;
  VersionRange msvc;
  Archs archs;
  std::map<std::string, std::string> variables;
  Strings rules;       // ids of opt-in rules to apply
  Strings skip_rules;  // ids of rules to leave out
  BuildOptions options;
  BuildOptions windows_options;  // on top of `options`
  std::vector<Prerequisite> prerequisites;
  bool opencl = false;  // it runs CUDA source on OpenCL, and needs no toolkit
};

// How far an installed PyTorch limits the choice of toolchain.
enum class TorchUse {
  Unused,
  Preferred,  // matched if possible
  Assumed,    // no project was named: a limit if it is installed
  Required,
};

// A source tree and what it asks of a toolchain. `folder` is empty when no project was named.
struct Project {
  std::string folder;
  Strings files;  // as project_files() gives them
  std::vector<ProjectBuild> builds;
  Strings compiling_on_import;  // the Python files that call PyTorch's loader
  TorchUse torch = TorchUse::Assumed;
  bool has_cuda_sources = false;
  Profile profile;

  // Of its first build.
  bool is_python() const { return !builds.empty() && builds[0].is_python(); }
  std::string_view tool() const { return builds.empty() ? "" : builds[0].system->tool; }

  std::string path(std::string_view file) const;
  Script script_of(const ProjectBuild& build) const;
  Requirements requirements_of(const ProjectBuild& build) const;
  // Every script in the build's language, in its folder and below.
  Script scripts_under(const ProjectBuild& build) const;
  Strings shell_scripts_calling_nvcc() const;
  // The subfolders that are projects of their own, if nothing marks the folder itself as one.
  Strings separate_projects() const;
};

// Walks the tree once and runs nothing in it. Either argument may be empty. Throws Error if there is no such
// folder.
Project scan_project(const std::string& folder, const std::string& profile);

}  // namespace gpubuild
