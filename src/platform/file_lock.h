#pragma once

#include <string>

namespace gpubuild {

// Waits until no other process holds the file, which is made if missing. The system lets go of it when the
// process ends, however that happens.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_ = -1;
};

}  // namespace gpubuild
