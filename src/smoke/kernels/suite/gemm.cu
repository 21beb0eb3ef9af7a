// C = alpha * op(A) * op(B) + beta * C in float32, row-major. A block computes 128x128 of C and a thread
// 8x8 of that. The next slices of A and B are fetched while the current ones are multiplied.
#include "harness/matrix.cuh"

using namespace smoke;

namespace {

const int tile = 128;
const int depth = 16;  // of a slice, along K
const int threads = 256;
const int packs_per_thread = tile * depth / 4 / threads;

using Slice = float[depth][tile + 4];  // padded against bank conflicts

// Carries this thread's part of a slice from a matrix, through registers, to shared memory.
template <bool RowsRunAlongK>
struct Carrier {
  static const int packs_per_row = (RowsRunAlongK ? depth : tile) / 4;
  Four held[packs_per_thread];

  __device__ static int row(int pack) { return (threadIdx.x + pack * threads) / packs_per_row; }
  __device__ static int column() { return threadIdx.x % packs_per_row * 4; }

  __device__ void fetch(const Matrix& matrix, int origin, int k) {
#pragma unroll
    for (int p = 0; p < packs_per_thread; ++p) {
      held[p] = RowsRunAlongK ? matrix.load(origin + row(p), k + column())
                              : matrix.load(k + row(p), origin + column());
    }
  }

  __device__ void put(Slice& slice) const {
#pragma unroll
    for (int p = 0; p < packs_per_thread; ++p) {
      if (RowsRunAlongK) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          slice[column() + i][row(p)] = held[p].at[i];
        }
      } else {
        *reinterpret_cast<Four*>(&slice[row(p)][column()]) = held[p];
      }
    }
  }
};

// A thread's eight rows, or columns, are two runs of four that lie half a tile apart.
__device__ int spread(int first, int i) { return first + i / 4 * (tile / 2) + i % 4; }

__device__ void multiply_slices(const Slice& a, const Slice& b, int row, int column, float (&sums)[8][8]) {
#pragma unroll
  for (int k = 0; k < depth; ++k) {
    Four from_a[2], from_b[2];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      from_a[half] = *reinterpret_cast<const Four*>(&a[k][spread(row, half * 4)]);
      from_b[half] = *reinterpret_cast<const Four*>(&b[k][spread(column, half * 4)]);
    }
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        sums[i][j] += from_a[i / 4].at[i % 4] * from_b[j / 4].at[j % 4];
      }
    }
  }
}

template <bool TransposeA, bool TransposeB>
__global__ void __launch_bounds__(threads, 2)
    gemm_kernel(float alpha, Matrix a, Matrix b, float beta, Matrix c) {
  __shared__ __align__(16) Slice a_slices[2];
  __shared__ __align__(16) Slice b_slices[2];
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
  const int inner = TransposeA ? a.rows : a.columns;
  // A warp covers 4x8 threads' shares, so that it reads few distinct values of a slice.
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int row = (warp / 2 * 4 + lane / 8) * 4, column = (warp % 2 * 8 + lane % 8) * 4;

  Carrier<!TransposeA> next_a;
  Carrier<TransposeB> next_b;
  next_a.fetch(a, top, 0);
  next_b.fetch(b, left, 0);
  float sums[8][8] = {};
  for (int k = 0, side = 0; k < inner; k += depth, side ^= 1) {
    next_a.put(a_slices[side]);
    next_b.put(b_slices[side]);
    __syncthreads();
    next_a.fetch(a, top, k + depth);
    next_b.fetch(b, left, k + depth);
    multiply_slices(a_slices[side], b_slices[side], row, column, sums);
  }

#pragma unroll
  for (int i = 0; i < 8; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const int y = top + spread(row, i), x = left + spread(column, j);
      if (y < c.rows && x < c.columns) {
        float& out = c.data[size_t(y) * c.stride + x];
        out = alpha * sums[i][j] + (beta == 0 ? 0 : beta * out);
      }
    }
  }
}

// A product with its data. `padding` lengthens every row in memory, as GemmEx's lda, ldb and ldc allow.
template <bool TransposeA, bool TransposeB>
class Product {
 public:
  Product(int m, int n, int k, float beta, int padding)
      : k_(k),
        beta_(beta),
        a_(TransposeA ? k : m, TransposeA ? m : k, padding),
        b_(TransposeB ? n : k, TransposeB ? k : n, padding),
        c_(m, n, padding) {
    begin_case("%dx%dx%d", m, n, k);
  }

  void operator()() const {
    const dim3 grid(blocks_for(c_.matrix.columns, tile), blocks_for(c_.matrix.rows, tile));
    gemm_kernel<TransposeA, TransposeB><<<grid, threads>>>(alpha_, a_.matrix, b_.matrix, beta_, c_.matrix);
  }

  void verify() const {
    (*this)();
    expect(c_.values, Tolerance{0, 1e-6 + 2e-7 * k_}, [this](size_t index) { return reference(index); }, k_);
  }

  Work work() const { return computing(2.0 * c_.matrix.rows * c_.matrix.columns * k_); }

 private:
  struct Operand {
    Operand(int rows, int columns, int padding)
        : values(size_t(rows) * (columns + padding), Uniform{-1, 1}),
          matrix{values.data(), rows, columns, columns + padding} {}
    double at(size_t row, size_t column) const { return values[row * matrix.stride + column]; }

    Floats values;
    Matrix matrix;
  };

  double reference(size_t index) const {
    const size_t row = index / c_.matrix.stride, column = index % c_.matrix.stride;
    if (column >= size_t(c_.matrix.columns)) {
      return c_.values[index];  // the padding stays as it was
    }
    double sum = 0;
    for (int k = 0; k < k_; ++k) {
      sum +=
          (TransposeA ? a_.at(k, row) : a_.at(row, k)) * (TransposeB ? b_.at(column, k) : b_.at(k, column));
    }
    return alpha_ * sum + beta_ * c_.values[index];
  }

  int k_;
  float alpha_ = 0.75f;
  float beta_;
  Operand a_, b_, c_;
};

template <bool TransposeA, bool TransposeB>
void check_gemm(float beta, int padding) {
  const int checked[][3] = {{1, 1, 1}, {131, 139, 37}, {132, 68, 52}};
  const int timed[][3] = {{131, 139, 37}, {1021, 1031, 1033}, {4096, 4096, 4096}};
  for (int i = 0; i < 3; ++i) {
    const int* shape = benchmarking() ? timed[i] : checked[i];
    const Product<TransposeA, TransposeB> product(shape[0], shape[1], shape[2], beta, padding);
    product.verify();
    measure(product.work(), product);
  }
}

double peak_flops() {
  const int major = device_attribute(cudaDevAttrComputeCapabilityMajor);
  const int sm = major * 10 + device_attribute(cudaDevAttrComputeCapabilityMinor);
  const int lanes = major == 3 ? 192 : (sm == 60 || major == 7 || sm == 80 ? 64 : 128);
  return 2e3 * lanes * device_attribute(cudaDevAttrMultiProcessorCount) *
         device_attribute(cudaDevAttrClockRate);
}

}  // namespace

CHECK(plain) { check_gemm<false, false>(0, 0); }
CHECK(transpose_a) { check_gemm<true, false>(0.5f, 0); }
CHECK(transpose_b) { check_gemm<false, true>(0.5f, 0); }
CHECK(transpose_both) { check_gemm<true, true>(0.5f, 0); }
CHECK(strided) { check_gemm<false, false>(0.5f, 4); }

// Two blocks for each multiprocessor fill any card evenly, so the share of its peak reflects its clock.
CHECK(speed) {
  const int side = 2 * tile;
  const Product<false, false> product(device_attribute(cudaDevAttrMultiProcessorCount) * tile, side, 1024, 0,
                                      0);
  product.verify();
  gauge(product.work(), peak_flops(), 0.35, product);
}
