#include "platform/file_lock.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#include <share.h>
#include <sys/stat.h>

#include <chrono>
#include <thread>

#include "platform/native.h"
#else
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "base/error.h"
#include "base/path.h"
#include "platform/writing.h"

namespace gpubuild {

FileLock::FileLock(const std::string& path, Wait wait) {
#ifdef _WIN32
  make_folders(parent_of(path));
  // Opening without sharing is the lock.
  constexpr unsigned long sharing_violation = 32;
  while (_wsopen_s(&descriptor_, native_path(path).c_str(), _O_RDWR | _O_CREAT | _O_NOINHERIT, _SH_DENYRW,
                   _S_IREAD | _S_IWRITE) != 0 &&
         _doserrno == sharing_violation) {
    if (wait == Wait::No) {
      is_held_ = false;
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
#else
  for (;; close(descriptor_)) {
    make_folders(parent_of(path));
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    // Any other failure means a file system without locks, as on some clusters, where work must go on.
    while (descriptor_ >= 0 && flock(descriptor_, wait == Wait::Yes ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
      if (errno != EINTR) {
        is_held_ = errno != EWOULDBLOCK;
        break;
      }
    }
    // The last holder may have removed the file.
    struct stat held = {};
    if (descriptor_ < 0 || fstat(descriptor_, &held) != 0 || held.st_nlink > 0) {
      break;
    }
  }
#endif
  if (descriptor_ < 0) {
    throw Error(fmt::format("cannot lock {}: {}", path, std::generic_category().message(errno)));
  }
}

FileLock::~FileLock() {
#ifdef _WIN32
  if (is_held_) {
    _close(descriptor_);
  }
#else
  close(descriptor_);
#endif
}

}  // namespace gpubuild
