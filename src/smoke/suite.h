#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/version.h"

// What the suite holds, read from its sources without compiling them.
namespace gpubuild::smoke {

using Sources = std::map<std::string, std::string>;  // text by relative path

// One file, or one folder of files. Its needs come from the lines that start with "// build:".
struct Group {
  enum class Code { Both, NativeOnly, PtxOnly };

  std::string name;
  Strings files;
  Strings checks;  // "group.check", in the order of the source
  Version oldest_cuda;
  Code code = Code::Both;
  bool full_only = false;
  bool uses_thrust = false;
  bool relocatable = false;
  std::string library;  // "cublas"
  std::string library_header;
};

struct Suite {
  Sources sources;
  Strings harness;  // the files that every program is linked with
  std::vector<Group> groups;
};

// `folder` is one of src/smoke/kernels/.
Sources bundled_sources(std::string_view folder);
// The bundled suite, joined by the sources in `extra_folder` if one is named. Throws Error if those are
// unreadable or malformed.
Suite load_suite(const std::string& extra_folder);
// Keeps the checks whose names contain one of the filters. Throws Error if a filter matches nothing.
void keep_matching(Suite& suite, const Strings& filters);

}  // namespace gpubuild::smoke
