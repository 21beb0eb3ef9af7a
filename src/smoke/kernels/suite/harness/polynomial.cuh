// One small kernel, for the groups that test how code reaches the GPU and not what it computes.
#pragma once

#include "map.cuh"

namespace smoke {

template <typename Group>
struct Polynomial {
  __device__ float operator()(float x) const { return (x - 3) * x + 1; }
};

// Each group names a type of its own, and so has a kernel of its own.
template <typename Group>
void check_polynomial() {
  const Floats x(1021, Uniform{-2, 2}), y(x.size());
  map(Polynomial<Group>(), y, each(x));
  expect(y, rounding, [&](size_t i) { return x[i] * x[i] - 3 * x[i] + 1; });
}

}  // namespace smoke
