// The elementwise template: out[i] = op(inputs[i]...), 16 bytes to a thread.
#pragma once

#include "operands.cuh"

namespace smoke {

template <typename T, int W, typename Op, typename... Packs>
__device__ Pack<T, W> map_pack(Op op, Packs... packs) {
  Pack<T, W> result;
#pragma unroll
  for (int k = 0; k < W; ++k) {
    result.at[k] = op(packs.at[k]...);
  }
  return result;
}

template <int W, int Threads, typename Op, typename T, typename... Inputs>
__global__ void __launch_bounds__(Threads) map_kernel(Op op, T* out, size_t count, Inputs... inputs) {
  const size_t thread = size_t(blockIdx.x) * Threads + threadIdx.x;
  if (thread < count / W) {
    reinterpret_cast<Pack<T, W>*>(out)[thread] = map_pack<T, W>(op, inputs.template load<W>(thread * W)...);
  }
  if (thread < count % W) {
    const size_t leftover = count - 1 - thread;
    out[leftover] = map_pack<T, 1>(op, inputs.template load<1>(leftover)...).at[0];
  }
}

// Large blocks are a little faster when two arrays are read, and slower when one is.
template <typename... Inputs>
struct MapThreads {
  static const int value = 256;
};
template <>
struct MapThreads<Dense<float>, Dense<float>> {
  static const int value = 1024;
};

// The output may be one of the inputs.
template <typename Op, typename T, typename... Inputs>
void map(Op op, const Buffer<T>& out, Inputs... inputs) {
  const int width = PackWidth<T, typename Inputs::Item...>::value;
  const unsigned threads = MapThreads<Inputs...>::value,
                 blocks = blocks_for(out.size(), size_t(threads) * width);
  map_kernel<width, threads><<<blocks, threads>>>(op, out.data(), out.size(), inputs...);
}

// Maps, compares with the reference, and times. `bytes_read` leaves out what stays in the cache.
template <typename Op, typename T, typename... Inputs>
void verify_map(Op op, const Buffer<T>& out, Tolerance tolerance, Formula reference, size_t bytes_read,
                Inputs... inputs) {
  const auto run = [&] { map(op, out, inputs...); };
  run();
  expect(out, tolerance, reference);
  measure(moving(bytes_read + out.bytes()), run);
}

// The whole check of an operation on one array, against the operation's own reference().
template <typename Out, typename In, typename Op>
void check_unary(Op op, Formula x_values, Tolerance tolerance = rounding) {
  for_each_size([&](size_t n) {
    const Buffer<In> x(n, x_values);
    const Buffer<Out> y(n);
    verify_map(op, y, tolerance, [&](size_t i) { return op.reference(x[i]); }, x.bytes(), each(x));
  });
}

template <typename Out, typename In, typename Op>
void check_binary(Op op, Formula a_values, Formula b_values, Tolerance tolerance = rounding) {
  for_each_size([&](size_t n) {
    const Buffer<In> a(n, a_values), b(n, b_values);
    const Buffer<Out> y(n);
    const auto reference = [&](size_t i) { return op.reference(a[i], b[i]); };
    verify_map(op, y, tolerance, reference, a.bytes() + b.bytes(), each(a), each(b));
  });
}

// y[r][c] = op(a[r][c], b[c])
template <typename Out, typename In, typename Op>
void check_to_row(Op op, Formula a_values, Formula b_values) {
  for_each_shape([&](size_t rows, size_t columns) {
    const Buffer<In> a(rows * columns, a_values), b(columns, b_values);
    const Buffer<Out> y(rows * columns);
    const auto reference = [&](size_t i) { return op.reference(a[i], b[i % columns]); };
    verify_map(op, y, rounding, reference, a.bytes(), each(a), every_row(b));
  });
}

// y[r][c] = op(y[r][c], b[r]), in place
template <typename Op>
void check_to_column(Op op, Formula y_values, Formula b_values) {
  for_each_shape([&](size_t rows, size_t columns) {
    const Floats y(rows * columns, y_values), b(rows, b_values);
    const auto reference = [&](size_t i) { return op.reference(y[i], b[i / columns]); };
    verify_map(op, y, rounding, reference, y.bytes(), each(y), every_column(b, columns));
  });
}

}  // namespace smoke
