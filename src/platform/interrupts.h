#pragma once

namespace gpubuild {

// From here on, Ctrl+C and termination end the program only once nothing holds them back.
void handle_interrupts();
// Whether one is waiting. Work that holds interrupts back for long must look, and stop.
bool is_interrupted();

void hold_interrupts();
void release_interrupts();

// For what must be finished or cleaned up: writes that belong together, a child process, a temporary folder.
class Uninterrupted {
 public:
  Uninterrupted() { hold_interrupts(); }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { release_interrupts(); }
};

}  // namespace gpubuild
