#pragma once

#include "operands.cuh"

namespace smoke {

using Four = Pack<float, 4>;

// Row-major, as it lies in memory.
struct Matrix {
  float* data;
  int rows, columns, stride;

  // From a column that is a multiple of four, with zeros past the edges.
  __device__ Four load(int row, int column) const {
    const float* place = data + size_t(row) * stride + column;
    if (row < rows && column + 4 <= columns && stride % 4 == 0) {
      return *reinterpret_cast<const Four*>(place);
    }
    Four four;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      four.at[i] = row < rows && column + i < columns ? place[i] : 0;
    }
    return four;
  }
};

}  // namespace smoke
