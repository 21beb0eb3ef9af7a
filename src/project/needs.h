#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"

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

enum class BuildSystem { None, Setuptools, CMake, Make };

// One of a project's own builds.
struct ProjectBuild {
  BuildSystem system = BuildSystem::None;
  std::string script;  // relative to the project, with '/'
  bool has_cuda_sources = false;

  // With a closing '/', or empty at the top.
  std::string prefix() const { return script.substr(0, script.rfind('/') + 1); }
};

// What a source tree asks of a toolchain, read from its files. `folder` is empty when no project was named.
struct Needs {
  std::string folder;
  std::vector<ProjectBuild> builds;
  BuildSystem build_system = BuildSystem::None;  // of the first build
  TorchUse torch = TorchUse::Assumed;
  bool has_cuda_sources = false;
  Profile profile;
};

}  // namespace gpubuild
