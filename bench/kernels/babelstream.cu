// Peers for the suite's kernels, in BabelStream's manner: 2^28 doubles, one element to a thread, and a dot
// product over a grid of four blocks for each multiprocessor. Its last sum, on the host, is left untimed.
#include "harness/check.h"

using namespace smoke;

namespace {

using Doubles = Buffer<double>;

const int threads = 1024;
const size_t count = size_t(1) << 28;
const unsigned blocks = count / threads;
const Uniform values = {0, 1};
const double scalar = 0.4;
const Tolerance close = {1e-12, 0};

__device__ int element() {
  return blockIdx.x * threads + threadIdx.x;
}

__global__ void mul(double* b, const double* c) {
  b[element()] = scalar * c[element()];
}
__global__ void triad(double* a, const double* b, const double* c) {
  a[element()] = b[element()] + scalar * c[element()];
}

__global__ void dot(const double* a, const double* b, double* sums) {
  __shared__ double of_thread[threads];
  double sum = 0;
  for (int i = element(); i < static_cast<int>(count); i += gridDim.x * threads) {
    sum += a[i] * b[i];
  }
  of_thread[threadIdx.x] = sum;
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      of_thread[threadIdx.x] += of_thread[threadIdx.x + half];
    }
  }
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = of_thread[0];
  }
}

}  // namespace

CHECK(mul) {
  begin_case("%zu", count);
  const Doubles b(count), c(count, values);
  const auto run = [&] { mul<<<blocks, threads>>>(b.data(), c.data()); };
  run();
  expect(b, close, [&](size_t i) { return scalar * c[i]; });
  measure(moving(2 * b.bytes()), run);
}

CHECK(triad) {
  begin_case("%zu", count);
  const Doubles a(count), b(count, values), c(count, values);
  const auto run = [&] { triad<<<blocks, threads>>>(a.data(), b.data(), c.data()); };
  run();
  expect(a, close, [&](size_t i) { return b[i] + scalar * c[i]; });
  measure(moving(3 * a.bytes()), run);
}

CHECK(dot) {
  begin_case("%zu", count);
  const unsigned grid = 4 * device_attribute(cudaDevAttrMultiProcessorCount);
  const Doubles a(count, values), b(count, values), sums(grid);
  const auto run = [&] { dot<<<grid, threads>>>(a.data(), b.data(), sums.data()); };
  const auto reference = [&](size_t block) -> double {
    double sum = 0;
    for (size_t first = block * threads; first < count; first += size_t(grid) * threads) {
      for (size_t i = first; i < first + threads; ++i) {
        sum += a[i] * b[i];
      }
    }
    return sum;
  };
  run();
  expect(sums, Tolerance{1e-10, 0}, reference);
  measure(moving(2 * a.bytes()), run);
}
