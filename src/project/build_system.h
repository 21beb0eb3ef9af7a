#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "syntax/script.h"

namespace gpubuild {

struct ProjectBuild;

// What a script cannot do without, each with the first line that asks for it.
struct Requirements {
  std::map<std::string, int> cmake_packages;  // in lower case
  std::map<std::string, int> python_modules;  // in lower case
};

// How to recognise and read one kind of build. src/project/systems/NAME.cpp defines `NAME_system`, and
// src/builder/drivers/NAME.cpp the `NAME_driver` that runs it. CMake lists both; nothing else names them.
struct BuildSystem {
  std::string_view name;
  Strings scripts;  // the file names
  Language language = Language::Shell;
  int rank = 0;           // the lowest is taken where one folder has several
  std::string_view tool;  // the program that it needs on PATH; empty for one that runs in the user's Python

  bool (*compiles_cuda)(const ProjectBuild& build, const Script& script) = nullptr;
  // These may be null.
  bool (*links_torch)(const Script& script) = nullptr;
  Requirements (*requirements)(const Script& script) = nullptr;

  bool is_python() const { return tool.empty(); }
};

#define GPUBUILD_SYSTEM(name) const BuildSystem& name##_system();
#include "build_systems.inc"
#undef GPUBUILD_SYSTEM

// One of a project's own builds.
struct ProjectBuild {
  const BuildSystem* system = nullptr;  // null for the user's own command
  std::string script;                   // relative to the project, with '/'
  bool has_cuda_sources = false;

  // With a closing '/', or empty at the top.
  std::string prefix() const { return script.substr(0, script.rfind('/') + 1); }
  bool is_python() const { return system != nullptr && system->is_python(); }
};

}  // namespace gpubuild
