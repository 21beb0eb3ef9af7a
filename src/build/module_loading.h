#pragma once

#include <future>
#include <optional>
#include <string>

#include "build/job.h"
#include "platform/file_lock.h"
#include "platform/process.h"
#include "platform/writing.h"

// Loads what a build made in the user's Python. A `file` is relative to the project.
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

}  // namespace gpubuild
