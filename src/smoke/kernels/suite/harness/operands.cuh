// The ways in which map() and reduce() read an input. Each loads W neighbouring elements, from an index that
// is a multiple of W.
#pragma once

#include "check.h"

namespace smoke {

// Loaded and stored with one instruction of up to 16 bytes.
template <typename T, int W>
struct alignas(sizeof(T) * W < 16 ? sizeof(T) * W : 16) Pack {
  T at[W];
};

template <typename T>
struct Dense {
  using Item = T;
  const T* data;

  template <int W>
  __device__ Pack<T, W> load(size_t index) const {
    return *reinterpret_cast<const Pack<T, W>*>(data + index);
  }
};

// One row, repeated down a matrix.
template <typename T>
struct EveryRow {
  using Item = T;
  const T* data;
  size_t columns;

  template <int W>
  __device__ Pack<T, W> load(size_t index) const {
    size_t column = index % columns;
    if (columns % W == 0) {
      return Dense<T>{data}.template load<W>(column);
    }
    Pack<T, W> pack;
#pragma unroll
    for (int k = 0; k < W; ++k) {
      pack.at[k] = data[column];
      column = column + 1 == columns ? 0 : column + 1;
    }
    return pack;
  }
};

// One column, repeated across a matrix.
template <typename T>
struct EveryColumn {
  using Item = T;
  const T* data;
  size_t columns;

  template <int W>
  __device__ Pack<T, W> load(size_t index) const {
    size_t row = index / columns;
    size_t row_end = (row + 1) * columns;
    T value = data[row];
    Pack<T, W> pack;
#pragma unroll
    for (int k = 0; k < W; ++k) {
      if (index + k == row_end) {
        value = data[++row];
        row_end += columns;
      }
      pack.at[k] = value;
    }
    return pack;
  }
};

// The element's own index, for operations that generate or gather.
struct Index {
  using Item = char;  // it reads no memory, so it does not narrow a pack

  template <int W>
  __device__ Pack<size_t, W> load(size_t index) const {
    Pack<size_t, W> pack;
#pragma unroll
    for (int k = 0; k < W; ++k) {
      pack.at[k] = index + k;
    }
    return pack;
  }
};

template <typename T>
Dense<T> each(const Buffer<T>& buffer) {
  return Dense<T>{buffer.data()};
}
template <typename T>
EveryRow<T> every_row(const Buffer<T>& row) {
  return EveryRow<T>{row.data(), row.size()};
}
template <typename T>
EveryColumn<T> every_column(const Buffer<T>& column, size_t columns) {
  return EveryColumn<T>{column.data(), columns};
}

// How many elements fill 16 bytes of the widest type.
template <typename... T>
struct PackWidth {
  static const int value = 16;
};
template <typename First, typename... Rest>
struct PackWidth<First, Rest...> {
  static const int own = 16 / sizeof(First);
  static const int others = PackWidth<Rest...>::value;
  static const int value = own < others ? own : others;
};

}  // namespace smoke
