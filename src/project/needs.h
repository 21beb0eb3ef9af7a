#pragma once

#include <map>
#include <string>

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"

namespace gpubuild {

// Facts about a project: its limits, settings and rules. docs/profiles.md has the file format.
struct Profile {
  std::string name;  // empty when the project has none
  VersionRange cuda;
  VersionRange torch;
  VersionRange python;
  Archs archs;
  std::map<std::string, std::string> variables;
  Strings rules;       // ids of opt-in rules to apply
  Strings skip_rules;  // ids of rules to leave out
};

enum class BuildSystem { None, Setuptools, CMake, Make };

// What a source tree asks of a toolchain, read from its files. `folder` is empty when no project was named.
struct Needs {
  std::string folder;
  BuildSystem build_system = BuildSystem::None;
  bool uses_torch = false;
  Profile profile;
};

}  // namespace gpubuild
