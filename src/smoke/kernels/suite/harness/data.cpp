// The checks' sizes, random numbers and memory.
#include <algorithm>
#include <map>

#include "state.h"

namespace smoke {
namespace {

// With the context, this keeps a default run under 512 MB.
const size_t default_memory_limit = size_t(192) << 20;
const size_t largest_kept_block = size_t(256) << 10;

size_t bytes_in_use = 0;
// Checks ask for the same small sizes again and again, and cudaMalloc is slow. Only exact sizes are reused,
// so that compute-sanitizer still sees every overrun.
std::multimap<size_t, void*> kept_blocks;

void* allocate(size_t bytes) {
  if (!state.unlimited_memory && bytes_in_use + bytes > default_memory_limit) {
    skip("needs more memory than the default run takes; pass --full");
  }
  void* block = nullptr;
  const auto kept = kept_blocks.find(bytes);
  if (kept != kept_blocks.end()) {
    block = kept->second;
    kept_blocks.erase(kept);
  } else {
    const cudaError_t error = cudaMalloc(&block, bytes);
    if (error == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      skip("needs %zu MB of free memory", ((bytes_in_use + bytes) >> 20) + 1);
    }
    must_succeed(error, "cudaMalloc");
  }
  bytes_in_use += bytes;
  return block;
}

void release(void* block, size_t bytes) {
  bytes_in_use -= bytes;
  if (bytes <= largest_kept_block) {
    kept_blocks.emplace(bytes, block);
  } else {
    cudaFree(block);
  }
}

}  // namespace

bool benchmarking() { return state.benchmark; }

void for_each_size(Callback<void, size_t> body) {
  const size_t checked[] = {1, 1021, 20011};
  const size_t timed[] = {1021, 1000003, 50000017, size_t(1) << 28};
  for (size_t i = 0; i < (benchmarking() ? 4u : 3u); ++i) {
    const size_t count = benchmarking() ? timed[i] : checked[i];
    begin_case("%zu", count);
    body(count);
  }
}

void for_each_shape(Callback<void, size_t, size_t> body) {
  const size_t checked[][2] = {{1, 1}, {211, 3}, {19, 1031}, {37, 528}};
  const size_t timed[][2] = {{37, 29}, {1009, 997}, {7001, 7013}, {16384, 16384}};
  for (size_t i = 0; i < 4; ++i) {
    const size_t* shape = benchmarking() ? timed[i] : checked[i];
    begin_case("%zux%zu", shape[0], shape[1]);
    body(shape[0], shape[1]);
  }
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  CUDA(cudaDeviceGetAttribute(&value, attribute, 0));
  return value;
}

size_t spare_memory() {
  size_t free = 0, total = 0;
  CUDA(cudaMemGetInfo(&free, &total));
  const size_t for_small_buffers = 2 * scratch_bytes + bytes_in_use;
  const size_t allowed = state.unlimited_memory ? free / 2 : std::min(free / 2, default_memory_limit);
  return allowed - std::min(allowed, for_small_buffers);
}

void require_architecture(const void* kernel, int sm) {
  cudaFuncAttributes attributes;
  CUDA(cudaFuncGetAttributes(&attributes, kernel));
  if (attributes.ptxVersion < sm) {
    skip("needs code for compute capability %d.%d or later", sm / 10, sm % 10);
  }
}

double random_fraction() {
  state.random = state.random * 6364136223846793005u + 1442695040888963407u;  // Knuth's generator
  return static_cast<double>(state.random >> 11) / static_cast<double>(uint64_t(1) << 53);
}

Memory::Memory(size_t count, size_t item_size)
    : count_(count), item_size_(item_size), device_(allocate(bytes())), pattern_(nullptr) {
  const cudaError_t error = cudaMemset(device_, poison, bytes());
  if (error != cudaSuccess) {
    release(device_, bytes());
    must_succeed(error, "cudaMemset");
  }
  pattern_ = operator new(std::min(count, period) * item_size);
}

Memory::~Memory() {
  release(device_, bytes());
  operator delete(pattern_);
}

void Memory::upload_pattern() {
  char* start = static_cast<char*>(device_);
  size_t filled = std::min(count_, period) * item_size_;
  CUDA(cudaMemcpy(start, pattern_, filled, cudaMemcpyHostToDevice));
  for (; filled < bytes(); filled *= 2) {
    CUDA(cudaMemcpy(start + filled, start, std::min(filled, bytes() - filled), cudaMemcpyDeviceToDevice));
  }
}

void Memory::download(void* to, size_t first, size_t count) const {
  wait_for_device();
  CUDA(cudaMemcpy(to, static_cast<char*>(device_) + first * item_size_, count * item_size_,
                  cudaMemcpyDeviceToHost));
}

Scratch scratch() {
  static Scratch room = {};
  if (!room.partials) {
    room.counter = static_cast<unsigned*>(allocate(sizeof(unsigned)));
    CUDA(cudaMemset(room.counter, 0, sizeof(unsigned)));
    room.partials = allocate(scratch_bytes);
  }
  return room;
}

}  // namespace smoke
