#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "model/finding.h"
#include "platform/file_lock.h"

namespace gpubuild::patch {

// Without `before` the file is new; without `after` it is removed.
struct FileChange {
  std::string path;  // relative to the project, with '/'
  std::optional<std::string> before;
  std::optional<std::string> after;
};

struct Reverted {
  Strings files;
  Findings findings;  // the files that were left
};

// The only writer of a project's files. It keeps what it replaces under DIR/.gpubuild/.
class Journal {
 public:
  // Waits for any other writer, then undoes a run that was cut short.
  explicit Journal(const std::string& project);

  static bool exists(const std::string& project);
  // Whether a run was cut short, or is under way. Changes nothing.
  static bool is_unfinished(const std::string& project);

  // Whether every file still holds its `before`.
  bool fits(const std::vector<FileChange>& changes) const;
  // Makes every change or none. Throws Error for a path that leaves the project.
  void apply(const std::vector<FileChange>& changes) const;
  // Undoes every recorded run, keeping the user's later edits.
  Reverted revert() const;

 private:
  std::string project_;
  FileLock lock_;
};

}  // namespace gpubuild::patch
