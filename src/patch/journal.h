#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "model/finding.h"
#include "platform/file_lock.h"
#include "platform/permissions.h"

namespace gpubuild::patch {

// Without `before` the file is new; without `after` it is removed.
struct FileChange {
  std::string path;  // relative to the project, with '/'
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::optional<Permissions> permissions;  // if it is to have others than its own, as after a rename
};

struct Reverted {
  Strings files;
  Findings findings;  // the files that were left
};

// The only writer of a project's files. It keeps what it replaces under DIR/.gpubuild/.
class Journal {
 public:
  // Waits for any other writer, then brings back a journal that was removed, and undoes a run that was cut
  // short.
  explicit Journal(const std::string& project);

  static bool exists(const std::string& project);
  // False if it surely names no file whose path starts with the prefix. Changes nothing.
  static bool may_cover(const std::string& project, const std::string& prefix);
  // Makes whichever of the journal and its second copy is missing, before and after a step that may clean the
  // tree.
  static void keep_safe(const std::string& project);
  // Whether a run was cut short, or is under way. Changes nothing.
  static bool is_unfinished(const std::string& project);

  // Whether every file still holds its `before`.
  bool fits(const std::vector<FileChange>& changes) const;
  // Makes every change or none. Throws Error for a path that leaves the project.
  void apply(const std::vector<FileChange>& changes) const;
  // Undoes every recorded run in the files whose path starts with the prefix, keeping the user's later edits.
  // What it does not undo stays recorded.
  Reverted revert(const std::string& prefix = "") const;

 private:
  std::string project_;
  FileLock lock_;
};

}  // namespace gpubuild::patch
