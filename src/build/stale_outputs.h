#pragma once

#include <map>
#include <string>

#include "build/job.h"
#include "platform/file_times.h"

namespace gpubuild {

// Make does not notice another toolchain or other options, and --always-make would also rerun the rules that
// copy a default over the user's own file. So, around one run of Make, only compiled files are outdated.
class StaleOutputs {
 public:
  explicit StaleOutputs(const BuildJob& job);
  StaleOutputs(const StaleOutputs&) = delete;
  StaleOutputs& operator=(const StaleOutputs&) = delete;
  // Gives back the times of the files that Make left alone.
  ~StaleOutputs();

  // Deletes those that an earlier build created, and makes the others older than any source.
  void outdate();
  // Records what Make created. If it compiled nothing, returns an outdated file with device code, if any.
  std::string settle();

 private:
  std::map<std::string, std::string> stamps() const;

  FileTime start_ = file_time_now();
  std::string folder_;
  std::string record_;                       // lists each made file after its stamp
  std::map<std::string, std::string> made_;  // by relative path
  std::map<std::string, std::string> before_;
  std::map<std::string, FileTime> true_times_;
};

}  // namespace gpubuild
