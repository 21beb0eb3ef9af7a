// The peer for the suite's sum.
// build: thrust
#include <cub/device/device_reduce.cuh>

#include "harness/check.h"

using namespace smoke;

CHECK(sum) {
  for_each_size([](size_t n) {
    const Floats x(n, Uniform{-1, 2}), total(1);
    const int count = static_cast<int>(n);
    size_t bytes = 0;
    CUDA(cub::DeviceReduce::Sum(nullptr, bytes, x.data(), total.data(), count));
    const Buffer<char> room(bytes);
    const auto run = [&] { CUDA(cub::DeviceReduce::Sum(room.data(), bytes, x.data(), total.data(), count)); };
    run();
    expect_sum(total, n, [&](size_t i) { return x[i]; });
    measure(moving(x.bytes()), run);
  });
}
