#pragma once

#include <string>

namespace gpubuild {

// Waits until no other process holds the file, which is made if missing. The system lets go of it when the
// process ends, however that happens.
class FileLock {
 public:
  enum class Wait : bool { No, Yes };

  explicit FileLock(const std::string& path, Wait wait = Wait::Yes);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // False only if another process has it and there was no waiting.
  bool is_held() const { return is_held_; }

 private:
  int descriptor_ = -1;
  bool is_held_ = true;
};

}  // namespace gpubuild
