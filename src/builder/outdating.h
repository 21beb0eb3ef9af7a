#pragma once

#include <map>
#include <string>

#include "builder/job.h"
#include "platform/files.h"
#include "platform/process.h"
#include "syntax/script.h"

namespace gpubuild {

// Has Make compile everything again. --always-make would also rerun the rules that download, or that copy a
// default over the user's own file. So while this lasts, what was compiled looks old, and what Make would
// keep even so is set aside. Afterwards, whatever Make left alone is as it was. A kill can leave only what a
// compiler or this build made old or set aside, until the next build.
class Outdating {
 public:
  Outdating(const BuildJob& job, const Command& make, const Script& scripts);
  Outdating(const Outdating&) = delete;
  Outdating& operator=(const Outdating&) = delete;
  ~Outdating();

 private:
  void keep_copy(const std::string& path);

  const BuildJob& job_;
  std::map<std::string, FileTime> true_times_;
  std::map<std::string, FileTime> false_times_;
  // Where each file is kept meanwhile.
  std::map<std::string, std::string> set_aside_;
  std::map<std::string, std::string> copies_;
};

}  // namespace gpubuild
