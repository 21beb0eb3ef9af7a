#pragma once

#include <future>
#include <optional>
#include <string>
#include <string_view>

#include "builder/job.h"
#include "model/finding.h"
#include "platform/file_lock.h"
#include "platform/process.h"
#include "platform/writing.h"

// Whether what a build made loads, in the user's Python or by the system's loader. A `file` is as
// BuildJob::path_of takes it.
namespace gpubuild {

// Where Python would import the file from, and under which name: "pkg._C".
struct ModuleName {
  std::string import_root;
  std::string name;
};

ModuleName module_name(const std::string& path);

ProcessResult load_module(const std::string& file, const BuildJob& job);
bool has_loaded(const ProcessResult& result);

// A Python that imports PyTorch while setup.py does, when a core is idle, and then waits for the modules.
class EarlyLoader {
 public:
  // Does nothing in a plain build, or where there is no core or memory to spare.
  explicit EarlyLoader(const BuildJob& job);

  // Answers once. False says nothing about any one of them.
  bool loads_all(const Strings& files);

 private:
  const BuildJob& job_;
  std::optional<TempFolder> folder_;
  std::future<ProcessResult> result_;
  std::optional<FileLock> wait_;  // last, so that it lets Python go before result_ waits for it
};

// Why `file` does not load, from the line in which the system's loader said so.
Finding load_failure(const std::string& file, std::string_view said, const BuildJob& job);

// The one that such a line names; empty if none.
std::string_view undefined_symbol(std::string_view said);

}  // namespace gpubuild
