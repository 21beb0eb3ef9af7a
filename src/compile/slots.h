#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platform/file_lock.h"

namespace gpubuild {

// Shares a build's cores and memory among its compilers, whichever tool starts them. A slot is a locked file,
// so one that a killed process held is free at once.
class Slots {
 public:
  Slots(std::string folder, int total) : folder_(std::move(folder)), total_(total) {}

  // Lets go of all, and waits for this many.
  void wait_for(int count);
  // Holds up to this many, as far as they are free now. Returns how many it holds.
  int take_up_to(int count);

 private:
  std::string folder_;
  int total_;
  std::vector<std::unique_ptr<FileLock>> held_;
};

}  // namespace gpubuild
