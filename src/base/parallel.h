#pragma once

#include <cstddef>
#include <functional>

namespace gpubuild {

// Calls work(0) ... work(count - 1) on up to `threads` threads, this one included. The first exception
// stops further calls and is rethrown once the running ones have returned.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

}  // namespace gpubuild
