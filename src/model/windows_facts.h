#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "base/version.h"

// profiles/windows.json: what Visual Studio's files do not say.
namespace gpubuild {

struct StudioRelease {
  int major = 0;
  int year = 0;
  VersionRange toolsets;  // those that came with it
  std::string platform_toolset;
  VersionRange cmake;  // the releases that have its generator and can choose a toolset in it
  Version newest_sdk;  // later ones use what its compiler lacks
};

// For a toolset that is not installed, or whose header cannot be read.
struct StlFloor {
  VersionRange msvc;
  Version cuda;
};

// Something that the Visual Studio Installer can add to these releases.
struct Component {
  Version toolset;  // empty for an SDK
  VersionRange studio;
  std::string id;
};

// What to install where there is no Visual Studio. "{}" stands for a component's id.
struct BuildToolsPackage {
  Version version;
  std::string command;
};

// Options that every compilation needs with these toolkits.
struct CompilerFlags {
  VersionRange cuda;
  std::string nvcc;
  std::string cl;
};

struct WindowsFacts {
  std::vector<StudioRelease> studios;
  std::vector<StlFloor> stl_floors;
  std::vector<Component> components;  // newest first
  std::vector<Component> sdk_components;
  BuildToolsPackage build_tools;
  std::vector<CompilerFlags> flags;
  Strings vcvarsall_errors;  // how the lines start with which it reports a failure
  Strings system_variables;  // what vcvarsall may read
  Strings prompt_lists;      // what a developer prompt adds to, besides PATH
  Strings prompt_variables;  // what it sets
  Strings prompt_folders;    // parts of the folders outside Visual Studio that it adds

  // Null for a release that the table does not know.
  const StudioRelease* studio(const Version& version) const;
  const StudioRelease* studio_of_toolset(const Version& toolset) const;
};

const WindowsFacts& windows_facts();

// 1938 for toolset 14.38, 1800 for 12.0.
int msc_ver(const Version& toolset);
// Until Visual Studio 2015 a toolset was the VC folder itself, and there was no choice among several.
inline bool is_side_by_side(const Version& toolset) {
  return toolset >= Version{14, 10};
}
// Earlier toolsets bring their own SDK and C library.
inline bool needs_sdk(const Version& toolset) {
  return toolset >= Version{14};
}

}  // namespace gpubuild
