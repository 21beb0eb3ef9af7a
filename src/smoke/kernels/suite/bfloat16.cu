// build: cuda 11.0
#include <cuda_bf16.h>

#include "harness/narrow.cuh"

namespace {

const int bfloat16_bits = 8;

__global__ void multiply_add(const float* a, const float* b, float* y) {
#if __CUDA_ARCH__ >= 800
  const __nv_bfloat16 x = __float2bfloat16(a[threadIdx.x]);
  y[threadIdx.x] = __bfloat162float(__hfma(x, __float2bfloat16(b[threadIdx.x]), x));
#endif
}

}  // namespace

CHECK(arithmetic) { smoke::check_narrow_arithmetic(multiply_add, bfloat16_bits, 80); }
