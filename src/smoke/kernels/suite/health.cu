// The card's memory: whether it holds what is written, and how near its own peak it runs.
#include "harness/map.cuh"
#include "harness/reduce.cuh"

using namespace smoke;

namespace {

struct Negate {
  __device__ float operator()(float x) const { return -x; }
};

// Counts the elements that differ from the negated pattern.
struct Differs {
  const float* pattern;
  __device__ float operator()(size_t i, float x) const { return x == -pattern[i % period] ? 0.0f : 1.0f; }
};

// Two transfers to a clock, which is given in kHz.
double peak_bytes_per_second() {
  return 2e3 * device_attribute(cudaDevAttrMemoryClockRate) *
         device_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
}

}  // namespace

CHECK(bandwidth) {
  const size_t past_the_cache = size_t(32) * device_attribute(cudaDevAttrL2CacheSize);
  const size_t count =
      (past_the_cache < spare_memory() ? past_the_cache : spare_memory()) / sizeof(float) | 1;
  if (count < period) {
    skip("the card has too little free memory");
  }
  begin_case("%zu", count);
  const Floats x(count, Uniform{1, 2}), pattern(period, [&](size_t i) { return x[i]; }), wrong(1);
  const auto run = [&] { map(Negate(), x, each(x)); };
  run();
  reduce(ScaledSum{1}, Differs{pattern.data()}, wrong, count, Index(), each(x));
  float wrong_count = 0;
  wrong.download(&wrong_count, 0, 1);
  expect_that(wrong_count == 0, "%g elements do not hold what was written", wrong_count);
  expect(x, exactly, [&](size_t i) { return -x[i]; });
  gauge(moving(2 * x.bytes()), peak_bytes_per_second(), 0.6, run);
}
