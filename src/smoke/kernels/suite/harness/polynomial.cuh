// One small kernel, for the groups that test how code reaches the GPU and not what it computes.
#pragma once

#include "map.cuh"

namespace smoke {
namespace {  // each group needs a kernel of its own

struct Polynomial {
  __device__ float operator()(float x) const { return (x - 3) * x + 1; }
  double reference(double x) const { return x * x - 3 * x + 1; }
};

void check_polynomial() {
  const Floats x(1021, Uniform{-2, 2}), y(x.size());
  map(Polynomial(), y, each(x));
  expect(y, rounding, [&](size_t i) { return Polynomial().reference(x[i]); });
}

}  // namespace
}  // namespace smoke
