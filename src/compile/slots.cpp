#include "compile/slots.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/path.h"
#include "platform/interrupts.h"

namespace gpubuild {

void Slots::wait_for(int count) {
  held_.clear();
  // One gathers at a time, or two could each hold half of what both need.
  const FileLock turn(join_path(folder_, "turn"));
  while (take_up_to(count) < std::min(count, total_)) {
    if (is_interrupted()) {
      throw Error("interrupted");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

int Slots::take_up_to(int count) {
  held_.resize(std::min<std::size_t>(held_.size(), count));
  for (int slot = 0; slot < total_ && std::ssize(held_) < count; ++slot) {
    auto lock =
        std::make_unique<FileLock>(join_path(folder_, "slot-" + std::to_string(slot)), FileLock::Wait::No);
    if (lock->is_held()) {
      held_.push_back(std::move(lock));
    }
  }
  return static_cast<int>(held_.size());
}

}  // namespace gpubuild
