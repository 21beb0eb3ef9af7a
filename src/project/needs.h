#pragma once

#include <map>
#include <string>

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"

namespace gpubuild {

// Facts about a project: its limits, settings and rules. docs/profiles.md has the file format.
struct Profile {
  std::string name;   // empty when the project has none
  Strings recognize;  // files that, together, mark the project's tree
  VersionRange cuda;
  VersionRange torch;
  VersionRange python;
  Archs archs;
  std::map<std::string, std::string> variables;
  Strings rules;       // ids of opt-in rules to apply
  Strings skip_rules;  // ids of rules to leave out
};

// How far an installed PyTorch limits the choice of toolchain.
enum class TorchUse {
  Unused,
  Preferred,  // matched if possible
  Assumed,    // no project was named: a limit if it is installed
  Required,
};

enum class BuildSystem { None, Setuptools, CMake, Make };

// What a source tree asks of a toolchain, read from its files. `folder` is empty when no project was named.
struct Needs {
  std::string folder;
  BuildSystem build_system = BuildSystem::None;
  TorchUse torch = TorchUse::Assumed;
  bool has_cuda_sources = false;
  Profile profile;
};

}  // namespace gpubuild
