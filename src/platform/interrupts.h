#pragma once

namespace gpubuild {

// From here on, Ctrl+C and termination also end every child's process tree.
void handle_interrupts();

// While one exists, an interrupt waits: for writes that must happen together or not at all.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

// Names a child's process group to the interrupt handler. Windows needs none: closing a job ends it.
class WatchedGroup {
 public:
  explicit WatchedGroup(int group);
  WatchedGroup(const WatchedGroup&) = delete;
  WatchedGroup& operator=(const WatchedGroup&) = delete;
  ~WatchedGroup();

 private:
  int group_;
};

}  // namespace gpubuild
