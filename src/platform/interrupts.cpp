#include "platform/interrupts.h"

#include <atomic>
#include <csignal>

namespace gpubuild {
namespace {

std::atomic<int> holds;
std::atomic<int> pending_signal;

void end_by(int signal) {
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

bool is_interrupted() {
  return pending_signal != 0;
}

void hold_interrupts() {
  ++holds;
}

void release_interrupts() {
  if (--holds == 0 && is_interrupted()) {
    end_by(pending_signal);
  }
}

}  // namespace gpubuild
