#pragma once

#include <sys/types.h>

namespace gpubuild {

// Ends a process group if this process dies first, even by SIGKILL. Until that group is gone it keeps this
// process's file locks, so no second build starts beside it.
class Watchdog {
 public:
  // Throws std::system_error.
  explicit Watchdog(pid_t group);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  pid_t watcher_ = -1;
  int lifeline_ = -1;  // a pipe's end, which the system closes when this process dies
};

}  // namespace gpubuild
