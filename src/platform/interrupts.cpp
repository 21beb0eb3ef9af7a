#include "platform/interrupts.h"

#include <array>
#include <atomic>
#include <csignal>

namespace gpubuild {
namespace {

std::array<std::atomic<int>, 1024> groups;
std::atomic<int> holds;
std::atomic<int> pending_signal;

void replace_group(int from, int to) {
  for (std::atomic<int>& slot : groups) {
    if (int expected = from; slot.compare_exchange_strong(expected, to)) {
      return;
    }
  }
}

void end_by(int signal) {
#ifndef _WIN32
  // SIGTERM lets Ninja and Make end the groups that they started and delete half-written outputs.
  for (const std::atomic<int>& slot : groups) {
    if (const int group = slot; group > 0) {
      kill(-group, SIGTERM);
    }
  }
#endif
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void on_signal(int signal) {
  pending_signal = signal;
  if (holds == 0) {
    end_by(signal);
  }
}

void handle(int signal) {
  if (std::signal(signal, on_signal) == SIG_IGN) {
    static_cast<void>(std::signal(signal, SIG_IGN));  // as under nohup
  }
}

}  // namespace

void handle_interrupts() {
  handle(SIGINT);
  handle(SIGTERM);
#ifndef _WIN32
  handle(SIGHUP);
  handle(SIGPIPE);
#endif
}

Uninterrupted::Uninterrupted() {
  ++holds;
}

Uninterrupted::~Uninterrupted() {
  if (--holds == 0 && pending_signal != 0) {
    end_by(pending_signal);
  }
}

WatchedGroup::WatchedGroup(int group) : group_(group) {
  replace_group(0, group_);
}
WatchedGroup::~WatchedGroup() {
  replace_group(group_, 0);
}

}  // namespace gpubuild
