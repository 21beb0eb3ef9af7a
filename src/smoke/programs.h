#pragma once

#include <map>
#include <string>
#include <vector>

#include "smoke/builder.h"
#include "smoke/causes.h"

// From the suite's groups to programs that hold them.
namespace gpubuild::smoke {

struct Program {
  std::vector<const Group*> groups;
  std::string path;
  Strings library_folders;  // for the loader
};

struct SuiteBuild {
  std::vector<Program> programs;
  std::map<std::string, Failure> failures;  // by group
  bool cached = true;
};

struct BuildTarget {
  const Toolchain& toolchain;
  const Inventory& inventory;
  Archs archs;
};

// Why this machine cannot build or load the group; empty if it can.
std::string obstacle_to(const Group& group, const BuildTarget& target);
Strings compile_flags(const Group& group, const BuildTarget& target);

// The groups share one program, but for those with a library, whose failure to load would stop the others.
// A group that does not compile or link is left out and the rest are still built.
SuiteBuild build_groups(Builder& builder, const Suite& suite, const std::vector<const Group*>& groups,
                        const BuildTarget& target);

}  // namespace gpubuild::smoke
