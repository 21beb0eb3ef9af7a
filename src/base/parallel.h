#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <optional>
#include <thread>

namespace gpubuild {

// Calls work(0) ... work(count - 1) on up to `threads` threads, this one included. The first exception
// stops further calls and is rethrown once the running ones have returned.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

// The work's result, if it comes in time. A call into a wedged driver cannot be cancelled, only left behind,
// so the work must own everything that it touches.
template <typename Result, typename Work>
std::optional<Result> result_within(std::chrono::milliseconds limit, Work work) {
  std::packaged_task<Result()> task(std::move(work));
  std::future<Result> answer = task.get_future();
  std::thread(std::move(task)).detach();
  return answer.wait_for(limit) == std::future_status::ready ? std::optional(answer.get()) : std::nullopt;
}

}  // namespace gpubuild
