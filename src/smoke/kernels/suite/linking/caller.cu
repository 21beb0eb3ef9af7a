// Separate compilation: a kernel that needs the device linker to reach a function and a variable.
// build: relocatable
#include "callee.h"
#include "harness/check.h"

using namespace smoke;

namespace {

__global__ void call_across_files(const int* x, int* y) {
  y[threadIdx.x] = linked_function(x[threadIdx.x]) + linked_offset;
}

}  // namespace

CHECK(across_files) {
  const unsigned count = 211;
  const Buffer<int> x(count, Integers{-1000, 1000}), y(count);
  call_across_files<<<1, count>>>(x.data(), y.data());
  expect(y, exactly, [&](size_t i) { return 3 * x[i] + 2 * 17; });
}
