// Operations along the rows or the columns of a row-major matrix.
#include "harness/map.cuh"
#include "harness/matrix.cuh"
#include "harness/reduce.cuh"

using namespace smoke;

namespace {

const int threads = 256;
const Uniform values = {-1, 1};

// Folds that also say how a total is stored.
struct Maximum {
  using Value = float;

  __device__ float start() const { return -3.4028234e38f; }
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
  __device__ void store(float* out, float total) const { *out = total; }
};
struct Accumulate {
  using Value = float;
  float alpha, beta;

  __device__ float start() const { return 0; }
  __device__ float operator()(float a, float b) const { return a + b; }
  __device__ void store(float* out, float total) const {
    *out = alpha * total + (beta == 0 ? 0 : beta * *out);
  }
};

// An element of the matrix, times its weight if there is a vector of them.
struct Term {
  __device__ float operator()(float element) const { return element; }
  __device__ float operator()(float element, float weight) const { return element * weight; }
};

// A block to a row.
template <int W, typename Fold, typename... Weights>
__global__ void fold_rows_kernel(Fold fold, const float* matrix, size_t columns, float* out,
                                 Weights... weights) {
  const Dense<float> row = {matrix + blockIdx.x * columns};
  const float total = fold_block(fold, fold_packs<W>(fold, Term(), 0, columns / W, row, weights...));
  if (threadIdx.x == 0) {
    fold.store(out + blockIdx.x, total);
  }
}

template <typename Fold, typename... Weights>
void fold_rows(Fold fold, const Floats& matrix, const Floats& out, Weights... weights) {
  const size_t columns = matrix.size() / out.size();
  const unsigned rows = static_cast<unsigned>(out.size()), block = columns < 1024 ? warp_size : threads;
  if (columns % 4 == 0) {
    fold_rows_kernel<4><<<rows, block>>>(fold, matrix.data(), columns, out.data(), weights...);
  } else {
    fold_rows_kernel<1><<<rows, block>>>(fold, matrix.data(), columns, out.data(), weights...);
  }
}

// A lane takes four columns, and a block's warps share the rows of one slab. Each slab gives a row of `out`.
template <typename Fold, typename... Weights>
__global__ void fold_columns_kernel(Fold fold, Matrix matrix, float* out, Weights... weights) {
  const int warps = threads / warp_size;
  __shared__ Four of_warp[warps][warp_size];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const int column = (blockIdx.x * warp_size + lane) * 4;
  Four totals = {{fold.start(), fold.start(), fold.start(), fold.start()}};
  const int rows_per_step = warps * packs_in_flight;
  for (int first = blockIdx.y * rows_per_step + warp; first < matrix.rows;
       first += gridDim.y * rows_per_step) {
    Four rows[packs_in_flight];
#pragma unroll
    for (int i = 0; i < packs_in_flight; ++i) {
      rows[i] = matrix.load(first + i * warps, column);
    }
#pragma unroll
    for (int i = 0; i < packs_in_flight; ++i) {
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (first + i * warps < matrix.rows) {
          totals.at[k] = fold(totals.at[k], Term()(rows[i].at[k], weights.data[first + i * warps]...));
        }
      }
    }
  }
  of_warp[warp][lane] = totals;
  __syncthreads();
  if (warp < 4 && column + warp < matrix.columns) {
    float total = fold.start();
    for (int other = 0; other < warps; ++other) {
      total = fold(total, of_warp[other][lane].at[warp]);
    }
    fold.store(out + size_t(blockIdx.y) * matrix.columns + column + warp, total);
  }
}

// `of_slab` folds each slab, and `of_all` the slabs' results.
template <typename Fold, typename... Weights>
void fold_columns(Fold of_slab, Fold of_all, const Floats& values, const Floats& out, Weights... weights) {
  const int columns = static_cast<int>(out.size()), rows = static_cast<int>(values.size() / columns);
  const int most_slabs = 32, slabs = rows < 32 * most_slabs ? blocks_for(rows, 32) : most_slabs;
  if (slabs * out.bytes() > scratch_bytes) {
    skip("the matrix is too wide");
  }
  const Matrix matrix = {values.data(), rows, columns, columns};
  const Matrix partials = {static_cast<float*>(scratch().partials), slabs, columns, columns};
  const unsigned across = blocks_for(columns, warp_size * 4);
  fold_columns_kernel<<<dim3(across, slabs), threads>>>(of_slab, matrix, partials.data, weights...);
  fold_columns_kernel<<<across, threads>>>(of_all, partials, out.data());
}

// The references walk a row or a column: `length` elements, `step` apart.
double largest(const Floats& matrix, size_t first, size_t step, size_t length) {
  double result = matrix[first];
  for (size_t i = 1; i < length; ++i) {
    result = matrix[first + i * step] > result ? matrix[first + i * step] : result;
  }
  return result;
}

double dot(const Floats& matrix, size_t first, size_t step, const Floats& x) {
  double sum = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    sum += matrix[first + i * step] * x[i];
  }
  return sum;
}

const Accumulate scaled = {0.75f, 0.5f};
Tolerance dot_tolerance(size_t terms) { return Tolerance{0, 1e-6 + 1e-7 * terms}; }

struct Select {
  const float* matrix;
  size_t columns;
  __device__ float operator()(size_t row, int column) const { return matrix[row * columns + column]; }
};

// A block to a row.
template <typename T>
__global__ void copy_matrix(const T* __restrict__ from, size_t from_stride, T* __restrict__ to,
                            size_t to_stride, int columns) {
#pragma unroll 8
  for (int i = threadIdx.x; i < columns; i += threads) {
    to[blockIdx.x * to_stride + i] = from[blockIdx.x * from_stride + i];
  }
}

template <typename T>
void check_copy() {
  for_each_shape([](size_t rows, size_t columns) {
    const size_t from_stride = columns + 64, to_stride = columns + 32;
    const Buffer<T> from(rows * from_stride, Integers{0, 99}), to(rows * to_stride, Integers{100, 199});
    const auto run = [&] {
      copy_matrix<<<blocks_for(rows, 1), threads>>>(from.data(), from_stride, to.data(), to_stride,
                                                    static_cast<int>(columns));
    };
    run();
    expect(to, exactly, [&](size_t i) {
      return i % to_stride < columns ? from[i / to_stride * from_stride + i % to_stride] : to[i];
    });
    measure(moving(2 * rows * columns * sizeof(T)), run);
  });
}

}  // namespace

CHECK(rowwise_max) {
  for_each_shape([](size_t rows, size_t columns) {
    const Floats a(rows * columns, Uniform{-3, 0.1}), y(rows);
    const auto run = [&] { fold_rows(Maximum(), a, y); };
    run();
    expect(y, exactly, [&](size_t row) { return largest(a, row * columns, 1, columns); }, columns);
    measure(moving(a.bytes()), run);
  });
}

CHECK(colwise_max) {
  for_each_shape([](size_t rows, size_t columns) {
    const Floats a(rows * columns, Uniform{-3, 0.1}), y(columns);
    const auto run = [&] { fold_columns(Maximum(), Maximum(), a, y); };
    run();
    expect(y, exactly, [&](size_t column) { return largest(a, column, columns, rows); }, rows);
    measure(moving(a.bytes()), run);
  });
}

CHECK(gemv) {
  for_each_shape([](size_t rows, size_t columns) {
    const Floats a(rows * columns, values), x(columns, values), y(rows, values);
    const auto run = [&] { fold_rows(scaled, a, y, each(x)); };
    const auto reference = [&](size_t row) {
      return scaled.alpha * dot(a, row * columns, 1, x) + scaled.beta * y[row];
    };
    run();
    expect(y, dot_tolerance(columns), reference, columns);
    measure(moving(a.bytes()), run);
  });
}

CHECK(gemv_transposed) {
  for_each_shape([](size_t rows, size_t columns) {
    const Floats a(rows * columns, values), x(rows, values), y(columns, values);
    const auto run = [&] { fold_columns(Accumulate{1, 0}, scaled, a, y, each(x)); };
    const auto reference = [&](size_t column) {
      return scaled.alpha * dot(a, column, columns, x) + scaled.beta * y[column];
    };
    run();
    expect(y, dot_tolerance(rows), reference, rows);
    measure(moving(a.bytes()), run);
  });
}

// y[r] = a[r][chosen[r]]
CHECK(select) {
  for_each_shape([](size_t rows, size_t columns) {
    const Floats a(rows * columns, values), y(rows);
    const Buffer<int> chosen(rows, Integers{0, static_cast<int>(columns) - 1});
    const auto reference = [&](size_t row) { return a[row * columns + static_cast<size_t>(chosen[row])]; };
    verify_map(Select{a.data(), columns}, y, exactly, reference, 2 * y.bytes(), Index(), each(chosen));
  });
}

CHECK(copy_floats) { check_copy<float>(); }
CHECK(copy_bytes) { check_copy<unsigned char>(); }
