// A stand-in for a GPU, for machines that have none: just enough of CUDA to run the suite's kernels on the
// CPU. A block's threads are coroutines that meet at barriers, and blocks run one after another. It shows
// wrong arithmetic and indexing; it cannot show races, speed, or anything about nvcc.
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

#define CUDART_VERSION 13000
#define __CUDA_ARCH__ 600
#define __global__
#define __device__
#define __host__
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)

struct dim3 {
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace on_cpu {

constexpr unsigned most_threads = 1024;

struct Barrier {
  unsigned arrived, round;
};

inline ucontext_t scheduler, threads[most_threads];
alignas(64) inline char stacks[most_threads][1 << 15];
inline bool finished[most_threads];
inline Barrier block_barrier, warp_barriers[most_threads / 32];
inline double mailbox[most_threads];
inline void (*call_kernel)(const void*);
inline const void* kernel;
inline bool kernel_waits;

inline void wait_at(Barrier& barrier, unsigned parties) {
  kernel_waits = true;
  const unsigned round = barrier.round;
  if (++barrier.arrived == parties) {
    barrier = {0, round + 1};
  }
  while (barrier.round == round) {
    swapcontext(&threads[threadIdx.x], &scheduler);
  }
}

inline void run_thread() {
  call_kernel(kernel);
  finished[threadIdx.x] = true;
}

inline void run_block() {
  kernel_waits = false;
  unsigned running = 0;
  for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) {
    if (threadIdx.x > 0 && !kernel_waits) {
      run_thread();  // the first thread met no barrier, so the others need no stacks
      continue;
    }
    ucontext_t& thread = threads[threadIdx.x];
    getcontext(&thread);
    thread.uc_stack = {stacks[threadIdx.x], 0, sizeof stacks[0]};
    thread.uc_link = &scheduler;
    makecontext(&thread, run_thread, 0);
    finished[threadIdx.x] = false;
    swapcontext(&scheduler, &thread);
    running += !finished[threadIdx.x];
  }
  while (running > 0) {
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) {
      if (!finished[threadIdx.x]) {
        swapcontext(&scheduler, &threads[threadIdx.x]);
        running -= finished[threadIdx.x];
      }
    }
  }
}

template <typename Kernel>
void launch(dim3 grid, unsigned block, const Kernel& body) {
  gridDim = grid;
  blockDim = block;
  kernel = &body;
  call_kernel = [](const void* erased) { (*static_cast<const Kernel*>(erased))(); };
  for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
      run_block();
    }
  }
}

template <typename T>
T from_lane(T value, unsigned lane) {
  const unsigned warp = threadIdx.x / 32;
  mailbox[threadIdx.x] = value;
  wait_at(warp_barriers[warp], 32);
  const T received = lane < 32 ? static_cast<T>(mailbox[warp * 32 + lane]) : value;
  wait_at(warp_barriers[warp], 32);
  return received;
}

}  // namespace on_cpu

inline void __syncthreads() {
  on_cpu::wait_at(on_cpu::block_barrier, blockDim.x);
}
inline void __threadfence() {}
template <typename T>
T __shfl_sync(unsigned, T value, int lane) {
  return on_cpu::from_lane(value, lane);
}
template <typename T>
T __shfl_down_sync(unsigned, T value, int distance) {
  return on_cpu::from_lane(value, threadIdx.x % 32 + distance);
}
template <typename T>
T __shfl_xor_sync(unsigned, T value, int mask) {
  return on_cpu::from_lane(value, threadIdx.x % 32 ^ mask);
}
template <typename T>
T atomicAdd(T* place, T value) {
  const T old = *place;
  *place += value;
  return old;
}
inline unsigned atomicInc(unsigned* place, unsigned limit) {
  const unsigned old = *place;
  *place = old >= limit ? 0 : old + 1;
  return old;
}
inline int min(int a, int b) {
  return a < b ? a : b;
}
inline int max(int a, int b) {
  return a > b ? a : b;
}
#define clock64() (clock() * 2000LL)
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __cosf cosf
#define __fdividef(a, b) ((a) / (b))

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaLimit { cudaLimitStackSize };
// Each name's value is its answer. The peaks are so low that any CPU is a healthy card.
enum cudaDeviceAttr {
  cudaDevAttrComputeCapabilityMajor = 6,
  cudaDevAttrComputeCapabilityMinor = 0,
  cudaDevAttrMultiProcessorCount = 1,
  cudaDevAttrClockRate = 100,

  cudaDevAttrMemoryClockRate = 1000,
  cudaDevAttrGlobalMemoryBusWidth = 64,
  cudaDevAttrL2CacheSize = 65536,
};
inline int on_cpu_attribute(cudaDeviceAttr attribute) {
  return attribute == cudaDevAttrMemoryClockRate && getenv("STAND_IN_AILING") ? 1000000000 : attribute;
}
struct cudaFuncAttributes {
  int ptxVersion = 60;
};
using cudaEvent_t = timespec*;

inline const char* cudaGetErrorName(cudaError_t) {
  return "cudaErrorMemoryAllocation";
}
inline const char* cudaGetErrorString(cudaError_t) {
  return "out of memory";
}
template <typename... Arguments>
cudaError_t succeed(Arguments...) {
  return cudaSuccess;
}
#define cudaGetLastError succeed
#define cudaDeviceSynchronize succeed
#define cudaDeviceSetLimit succeed
#define cudaEventSynchronize succeed
#define cudaFuncGetAttributes succeed
#define cudaDeviceGetAttribute(value, attribute, device) succeed(*(value) = on_cpu_attribute(attribute))

template <typename T>
cudaError_t cudaMalloc(T** block, size_t bytes) {
  *block = bytes > (size_t{1} << 28) ? nullptr : static_cast<T*>(malloc(bytes));
  return *block != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}
#define cudaMemGetInfo(free, total) succeed(*(free) = *(total) = size_t{1} << 28)
#define cudaMallocHost cudaMalloc
#define cudaFree(block) (free(block), cudaSuccess)
#define cudaFreeHost cudaFree
#define cudaMemset(...) succeed(memset(__VA_ARGS__))
#define cudaMemsetAsync cudaMemset
#define cudaMemcpy(to, from, bytes, kind) succeed(memcpy(to, from, bytes))
#define cudaMemcpyAsync cudaMemcpy

#define cudaEventCreate(event) succeed(*(event) = new timespec)
#define cudaEventDestroy(event) delete (event)
#define cudaEventRecord(event) succeed(clock_gettime(CLOCK_MONOTONIC, event))
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  *milliseconds = (stop->tv_sec - start->tv_sec) * 1e3f + (stop->tv_nsec - start->tv_nsec) / 1e6f;
  return cudaSuccess;
}
