// What every other kernel relies on: copies, shared memory, warp shuffles, atomics and double precision.
// Written for CUDA 8 and later.
#include "harness/check.h"

using namespace smoke;

namespace {

const int threads = 256, blocks = 13, count = threads * blocks;
const Uniform values = {-2, 2};

__device__ int thread_index() { return blockIdx.x * threads + threadIdx.x; }

__global__ void reverse_in_blocks(const float* x, float* y) {
  __shared__ float tile[threads];
  tile[threadIdx.x] = x[thread_index()];
  __syncthreads();
  y[thread_index()] = tile[threads - 1 - threadIdx.x];
}

// Each lane receives the sum of its warp, plus the value of the next lane.
__global__ void shuffle(const int* x, int* y) {
  const int own = x[thread_index()], next_lane = (threadIdx.x + 1) % 32;
  int sum = own;
#if CUDART_VERSION >= 9000
  for (int mask = 1; mask < 32; mask *= 2) {
    sum += __shfl_xor_sync(0xFFFFFFFFu, sum, mask);
  }
  y[thread_index()] = sum + __shfl_sync(0xFFFFFFFFu, own, next_lane);
#else
  for (int mask = 1; mask < 32; mask *= 2) {
    sum += __shfl_xor(sum, mask);
  }
  y[thread_index()] = sum + __shfl(own, next_lane);
#endif
}

template <typename T>
__device__ void add_atomically(T* place, T value) {
  atomicAdd(place, value);
}

// The instruction for doubles came with compute capability 6.0.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ void add_atomically(double* place, double value) {
  unsigned long long* bits = reinterpret_cast<unsigned long long*>(place);
  unsigned long long seen = *bits, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) + value));
  } while (seen != assumed);
}
#endif

const int bins = 7;

template <typename T>
__global__ void add_into_bins(const T* x, T* sums) {
  add_atomically(sums + thread_index() % bins, x[thread_index()]);
}

template <typename T>
void check_atomics(Formula terms, Tolerance tolerance) {
  const Buffer<T> x(count, terms), sums(bins, terms);
  add_into_bins<<<blocks, threads>>>(x.data(), sums.data());
  expect(sums, tolerance, [&](size_t bin) -> double {
    double sum = sums[bin];
    for (size_t i = bin; i < count; i += bins) {
      sum += x[i];
    }
    return sum;
  });
}

__host__ __device__ double mixed_functions(double x) { return sin(x) + exp(x) / sqrt(x * x + 1); }
__global__ void apply_mixed_functions(const double* x, double* y) {
  y[thread_index()] = mixed_functions(x[thread_index()]);
}

class PinnedFloats {
 public:
  explicit PinnedFloats(size_t size) { CUDA(cudaMallocHost(&data_, size * sizeof(float))); }
  PinnedFloats(const PinnedFloats&) = delete;
  PinnedFloats& operator=(const PinnedFloats&) = delete;
  ~PinnedFloats() { cudaFreeHost(data_); }

  float* data() const { return data_; }

 private:
  float* data_;
};

size_t copy_size() { return benchmarking() ? size_t(1) << 26 : 100003; }

void check_upload(float* host) {
  const Floats pattern(copy_size(), values), arrived(copy_size());
  for (size_t i = 0; i < pattern.size(); ++i) {
    host[i] = static_cast<float>(pattern[i]);
  }
  begin_case("%zu", pattern.size());
  const auto run = [&] {
    CUDA(cudaMemcpyAsync(arrived.data(), host, arrived.bytes(), cudaMemcpyHostToDevice));
  };
  run();
  expect(arrived, exactly, [&](size_t i) { return pattern[i]; });
  measure(moving(arrived.bytes()), run);
}

void check_download(float* host) {
  const Floats sent(copy_size(), values);
  for (size_t i = 0; i < sent.size(); ++i) {
    host[i] = NAN;
  }
  begin_case("%zu", sent.size());
  const auto run = [&] { CUDA(cudaMemcpyAsync(host, sent.data(), sent.bytes(), cudaMemcpyDeviceToHost)); };
  run();
  CUDA(cudaDeviceSynchronize());
  for (size_t i = 0; i < sent.size(); ++i) {
    expect_that(host[i] == sent[i], "element %zu is %g, not %g", i, host[i], sent[i]);
  }
  measure(moving(sent.bytes()), run);
}

}  // namespace

CHECK(copy_to_device) { check_upload(HostArray<float>(copy_size()).data()); }
CHECK(copy_to_host) { check_download(HostArray<float>(copy_size()).data()); }
CHECK(pinned_copy_to_device) { check_upload(PinnedFloats(copy_size()).data()); }
CHECK(pinned_copy_to_host) { check_download(PinnedFloats(copy_size()).data()); }

CHECK(copy_on_device) {
  for_each_size([](size_t n) {
    const Floats x(n, values), y(n);
    const auto run = [&] { CUDA(cudaMemcpyAsync(y.data(), x.data(), x.bytes(), cudaMemcpyDeviceToDevice)); };
    run();
    expect(y, exactly, [&](size_t i) { return x[i]; });
    measure(moving(2 * x.bytes()), run);
  });
}

CHECK(shared_memory) {
  const Floats x(count, values), y(count);
  reverse_in_blocks<<<blocks, threads>>>(x.data(), y.data());
  expect(y, exactly, [&](size_t i) { return x[i / threads * threads + threads - 1 - i % threads]; });
}

CHECK(warp_shuffles) {
  const Buffer<int> x(count, Integers{-1000, 1000}), y(count);
  shuffle<<<blocks, threads>>>(x.data(), y.data());
  expect(y, exactly, [&](size_t i) -> double {
    const size_t warp = i / 32 * 32;
    double sum = x[warp + (i + 1) % 32];
    for (size_t lane = 0; lane < 32; ++lane) {
      sum += x[warp + lane];
    }
    return sum;
  });
}

// Small whole numbers add exactly in float32, in any order.
CHECK(int_atomics) { check_atomics<int>(Integers{1, 1000}, exactly); }
CHECK(float_atomics) { check_atomics<float>(Integers{1, 1000}, exactly); }
CHECK(double_atomics) { check_atomics<double>(Uniform{1, 2}, Tolerance{1e-13, 0}); }

CHECK(double_precision) {
  const Buffer<double> x(count, values), y(count);
  apply_mixed_functions<<<blocks, threads>>>(x.data(), y.data());
  expect(y, Tolerance{1e-14, 1e-14}, [&](size_t i) { return mixed_functions(x[i]); });
}
