// build: full
// build: library cublas cublas_v2.h
#include <cublas_v2.h>

#include "harness/check.h"

using namespace smoke;

namespace {

struct Blas {
  Blas() { LIBRARY(cublasCreate(&handle)); }
  ~Blas() { cublasDestroy(handle); }
  cublasHandle_t handle;
};

}  // namespace

// cuBLAS is column-major, so it is asked for the transposed product.
CHECK(sgemm) {
  const int m = benchmarking() ? 4096 : 131, n = benchmarking() ? 4096 : 139, k = benchmarking() ? 4096 : 37;
  begin_case("%dx%dx%d", m, n, k);
  const Floats a(m * k, Uniform{-1, 1}), b(k * n, Uniform{-1, 1}), c(m * n);
  const float one = 1, zero = 0;
  const Blas blas;
  const auto run = [&] {
    LIBRARY(cublasSgemm(blas.handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data(), n, a.data(), k, &zero,
                        c.data(), n));
  };
  const auto reference = [&](size_t i) -> double {
    double sum = 0;
    for (size_t j = 0; j < size_t(k); ++j) {
      sum += a[i / n * k + j] * b[j * n + i % n];
    }
    return sum;
  };
  run();
  expect(c, Tolerance{0, 1e-6 + 2e-7 * k}, reference, k);
  measure(computing(2.0 * m * n * k), run);
}
