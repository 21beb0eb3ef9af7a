#include "platform/posix/watchdog.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace gpubuild {
namespace {

constexpr int grace_ms = 2000;
constexpr int tick_ms = 20;

// After a fork in a program with threads, so only system calls are safe.
[[noreturn]] void watch(int lifeline, pid_t group) {
  char byte = 0;
  while (read(lifeline, &byte, 1) < 0 && errno == EINTR) {
  }
  // Asked first, Ninja and Make end the groups that they started.
  kill(-group, SIGTERM);
  for (int waited = 0; waited < grace_ms && kill(-group, 0) == 0; waited += tick_ms) {
    poll(nullptr, 0, tick_ms);
  }
  kill(-group, SIGKILL);
  _exit(0);
}

}  // namespace

Watchdog::Watchdog(pid_t group) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  watcher_ = fork();
  const int error = errno;
  if (watcher_ == 0) {
    close(ends[1]);
    watch(ends[0], group);
  }
  close(ends[0]);
  lifeline_ = ends[1];
  if (watcher_ < 0) {
    close(lifeline_);
    throw std::system_error(error, std::generic_category());
  }
  setpgid(watcher_, watcher_);  // out of reach of a signal to this process's group
}

Watchdog::~Watchdog() {
  kill(watcher_, SIGKILL);
  waitpid(watcher_, nullptr, 0);
  close(lifeline_);
}

}  // namespace gpubuild
