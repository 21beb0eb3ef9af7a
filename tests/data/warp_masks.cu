// Old shuffles and votes after divergent code, in partial blocks, and with lanes that leave early. Once
// patched, it prints how many results differ from the CPU's.
#include <cstdio>

__device__ int warp_sum(int value) {
  for (int by = 16; by > 0; by /= 2) {
    value += __shfl_xor(value, by);
  }
  return value;
}

__device__ __noinline__ void wait_unevenly(volatile int* counter) {
  for (unsigned i = 0; i < threadIdx.x % 32 * 40; ++i) {
    *counter = *counter + 1;
  }
}

__global__ void after_divergence(int* out, int* counter) {
  if (threadIdx.x % 3 != 0) {
    if (*counter == -1) {
      return;
    }
    wait_unevenly(counter);
  }
  out[threadIdx.x] = warp_sum(static_cast<int>(threadIdx.x));
}

__global__ void block_sum(int* out, int* counter) {
  __shared__ int partial[32];
  wait_unevenly(counter);
  const int sum = warp_sum(1);
  partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x / 32 == 0) {
    out[threadIdx.x] = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
  }
  __syncthreads();
}

__global__ void the_rest_leave(int* out, int* counter, unsigned count) {
  wait_unevenly(counter);
  if (threadIdx.x < count) {
    out[threadIdx.x] = __popc(__ballot(1));
  }
}

int main() {
  int* out = nullptr;
  if (cudaMallocManaged(&out, 129 * sizeof(int)) != cudaSuccess) {
    return 3;
  }
  int wrong = 0;
  const auto expect = [&](int count, auto value) {
    wrong += cudaDeviceSynchronize() == cudaSuccess ? 0 : count;
    for (int i = 0; i < count; ++i) {
      wrong += out[i] == value(i) ? 0 : 1;
    }
  };
  after_divergence<<<1, 128>>>(out, out + 128);
  expect(128, [](int i) { return (i / 32 * 1024) + 496; });
  block_sum<<<1, 128>>>(out, out + 128);
  expect(32, [](int) { return 128; });
  for (const int threads : {45, 128}) {
    the_rest_leave<<<1, threads>>>(out, out + 128, 45);
    expect(45, [](int i) { return i < 32 ? 32 : 13; });
  }
  std::printf("%d wrong\n", wrong);
}
