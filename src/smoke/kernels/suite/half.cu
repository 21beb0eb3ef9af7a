// Half precision, in plain arithmetic and on the tensor cores.
// build: cuda 9.0
#include <cuda_fp16.h>
#include <mma.h>

#include "harness/narrow.cuh"

using namespace smoke;

namespace {

const int half_bits = 11;

__global__ void multiply_add(const float* a, const float* b, float* y) {
#if __CUDA_ARCH__ >= 530
  const __half x = __float2half(a[threadIdx.x]);
  y[threadIdx.x] = __half2float(__hfma(x, __float2half(b[threadIdx.x]), x));
#endif
}

const int tile = 16, rows = 3 * tile, columns = 5 * tile, inner = 7 * tile;

// A warp to a tile of C = A * B. The halves arrive as their bits.
__global__ void multiply_tiles(const uint16_t* a, const uint16_t* b, float* c) {
#if __CUDA_ARCH__ >= 700
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, tile, tile, tile, __half, wmma::row_major> from_a;
  wmma::fragment<wmma::matrix_b, tile, tile, tile, __half, wmma::row_major> from_b;
  wmma::fragment<wmma::accumulator, tile, tile, tile, float> sums;
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
  wmma::fill_fragment(sums, 0.0f);
  for (int k = 0; k < inner; k += tile) {
    wmma::load_matrix_sync(from_a, reinterpret_cast<const __half*>(a) + top * inner + k, inner);
    wmma::load_matrix_sync(from_b, reinterpret_cast<const __half*>(b) + k * columns + left, columns);
    wmma::mma_sync(sums, from_a, from_b, sums);
  }
  wmma::store_matrix_sync(c + top * columns + left, sums, columns, wmma::mem_row_major);
#endif
}

// The bits of the halves from 0.25 to just under 2, with either sign, and their values.
double random_half(size_t i) { return Integers{0x3400, 0x3FFF}(i) + 0x8000 * Integers{0, 1}(i); }
double value_of(double half) {
  const int bits = static_cast<int>(half);
  return ldexp((bits & 0x8000 ? -1 : 1) * (1 + (bits & 0x3FF) / 1024.0), (bits >> 10 & 0x1F) - 15);
}

}  // namespace

CHECK(arithmetic) { check_narrow_arithmetic(multiply_add, half_bits, 53); }

CHECK(tensor_cores) {
  require_architecture(reinterpret_cast<const void*>(multiply_tiles), 70);
  const auto halves = [](size_t i) { return random_half(i); };
  const Buffer<uint16_t> a(rows * inner, halves), b(inner * columns, halves);
  const Floats c(rows * columns);
  multiply_tiles<<<dim3(columns / tile, rows / tile), 32>>>(a.data(), b.data(), c.data());
  expect(c, Tolerance{0, 3e-4}, [&](size_t i) -> double {
    double sum = 0;
    for (size_t k = 0; k < inner; ++k) {
      sum += value_of(a[i / columns * inner + k]) * value_of(b[k * columns + i % columns]);
    }
    return sum;
  });
}
