// Arrays of more than 2^31 elements, where a 32-bit index wraps. The elementwise result is compared at its
// ends and at random places, and the sum then covers all of it.
// build: full
#include "harness/map.cuh"
#include "harness/reduce.cuh"

using namespace smoke;

namespace {

const size_t count = (size_t(1) << 31) + (size_t(1) << 28) + 7;

template <typename T>
struct Mirror {
  __device__ T operator()(T x) const { return static_cast<T>(100 - x); }
};

template <typename T>
void check_large() {
  begin_case("%zu", count);
  const Buffer<T> x(count, Integers{0, 9});
  const auto mirrored = [&](size_t i) { return 100 - x[i]; };
  map(Mirror<T>(), x, each(x));
  expect(x, exactly, mirrored);
  verify_sum(Identity(), count, 1, mirrored, x.bytes(), each(x));
}

}  // namespace

CHECK(bytes) { check_large<unsigned char>(); }
CHECK(floats) { check_large<float>(); }
