#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace gpubuild {

void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        work(index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  for (std::size_t i = 1; i < std::min(count, threads); ++i) {
    workers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& worker : workers) {
    worker.get();
  }
}

}  // namespace gpubuild
