#include "build/on_import.h"

#include "base/lists.h"
#include "base/quoting.h"
#include "project/builds.h"
#include "project/tree.h"

namespace gpubuild {

Findings advice_for_import(const Needs& needs, const Strings& pins, Os os) {
  const Strings files =
      needs.builds.empty() ? files_compiling_on_import(needs.folder, project_files(needs.folder)) : Strings();
  if (files.empty()) {
    return {};
  }
  Strings words{"gpubuild", "run", "--project", needs.folder};
  append(words, pins);
  append(words, {"--", "python", "YOUR_SCRIPT.py"});
  return {{"compiles-on-import", Severity::Warning,
           "nothing was compiled: the project compiles when it is used, so it must run with the toolchain's "
           "settings",
           "PyTorch's loader is called in " + join(files, ", "), command_line(words, os)}};
}

}  // namespace gpubuild
