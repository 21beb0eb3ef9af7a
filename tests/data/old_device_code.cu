// Texture references, a home-made atomicAdd and CUB's old names, under divergence and in a partial block.
// Once patched, it prints how many results differ from the CPU's.
#include <thrust/functional.h>

#include <algorithm>
#include <cstdio>
#include <cub/block/block_reduce.cuh>

constexpr int count = 77;
constexpr int threads = 96;

texture<float, 1> values;
texture<float, 1> ramp;

__device__ double atomicAdd(double* address, double value) {
  auto* bits = reinterpret_cast<unsigned long long*>(address);
  unsigned long long seen = 0;
  for (unsigned long long old = *bits;
       (seen = atomicCAS(bits, old, __double_as_longlong(__longlong_as_double(old) + value))) != old;) {
    old = seen;
  }
  return __longlong_as_double(seen);
}

struct Twice : thrust::unary_function<float, float> {
  __device__ float operator()(float value) const { return 2 * value; }
};

struct Results {
  float fetched[threads];
  double sum;
  float largest;
};

__global__ void compute(Results* out) {
  using Reduce = cub::BlockReduce<float, threads>;
  __shared__ Reduce::TempStorage storage;
  const int i = static_cast<int>(threadIdx.x);
  float value = 0;
  if (cub::LaneId() % 3 != 0) {
    value = Twice()(tex1Dfetch(values, i));  // zero past the end
    atomicAdd(&out->sum, static_cast<double>(value));
  } else {
    value = tex1D(ramp, static_cast<float>(i));  // halfway between two elements, and clamped
  }
  out->fetched[i] = value;
  cub::CTA_SYNC();
  const float largest = Reduce(storage).Reduce(value, cub::Max(), count);
  if (i == 0) {
    out->largest = largest;
  }
}

int main() {
  float host[count];
  for (int i = 0; i < count; ++i) {
    host[i] = static_cast<float>(i * 37 % 101);
  }
  float* memory = nullptr;
  Results* device = nullptr;
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMalloc(&memory, sizeof(host));
  cudaMalloc(&device, sizeof(Results));
  cudaMallocArray(&array, &format, count);
  cudaMemset(device, 0, sizeof(Results));
  cudaMemcpy(memory, host, sizeof(host), cudaMemcpyHostToDevice);
  cudaMemcpy2DToArray(array, 0, 0, host, sizeof(host), sizeof(host), 1, cudaMemcpyHostToDevice);
  cudaBindTexture(0, values, memory, sizeof(host));
  ramp.filterMode = cudaFilterModeLinear;
  cudaBindTextureToArray(ramp, array);
  compute<<<1, threads>>>(device);
  Results got{};
  int wrong = cudaMemcpy(&got, device, sizeof(got), cudaMemcpyDeviceToHost) != cudaSuccess;

  const auto clamped = [&](int i) { return host[std::min(std::max(i, 0), count - 1)]; };
  double sum = 0;
  float largest = 0;
  for (int i = 0; i < threads; ++i) {
    const bool fetches = i % 32 % 3 != 0;
    const float value = fetches ? (i < count ? 2 * host[i] : 0) : (clamped(i - 1) + clamped(i)) / 2;
    sum += fetches ? value : 0;
    largest = i < count ? std::max(largest, value) : largest;
    wrong += got.fetched[i] != value;
  }
  std::printf("%d wrong\n", wrong + (got.sum != sum) + (got.largest != largest));
}
