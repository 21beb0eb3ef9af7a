// The reduction template: one value from op(inputs[i]...) over all i, in one launch and in a fixed order.
#pragma once

#include "operands.cuh"

namespace smoke {

const int warp_size = 32;
const int reduce_threads = 512;
const int packs_in_flight = 4;

__device__ inline float shuffle_down(float value, int distance) {
#if CUDART_VERSION >= 9000
  return __shfl_down_sync(0xFFFFFFFFu, value, distance);
#else
  return __shfl_down(value, distance);
#endif
}

// A fold says how values combine, what to start from, and how the total becomes the result.
struct ScaledSum {
  using Value = float;
  float scale;

  __device__ float start() const { return 0; }
  __device__ float operator()(float a, float b) const { return a + b; }
  __device__ float finish(float total) const { return total * scale; }
};

// Lane 0 receives the total.
template <typename Fold, typename Value>
__device__ Value fold_warp(Fold fold, Value value) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = fold(value, shuffle_down(value, distance));
  }
  return value;
}

// Thread 0 receives the total. A second call needs a barrier before it.
template <typename Fold, typename Value>
__device__ Value fold_block(Fold fold, Value value) {
  __shared__ Value of_warp[warp_size];
  value = fold_warp(fold, value);
  if (threadIdx.x % warp_size == 0) {
    of_warp[threadIdx.x / warp_size] = value;
  }
  __syncthreads();
  if (threadIdx.x < warp_size) {
    value = fold_warp(fold, threadIdx.x < blockDim.x / warp_size ? of_warp[threadIdx.x] : fold.start());
  }
  return value;
}

template <int W, typename Fold, typename Op, typename... Packs>
__device__ typename Fold::Value fold_pack(Fold fold, Op op, Packs... packs) {
  typename Fold::Value value = op(packs.at[0]...);
#pragma unroll
  for (int k = 1; k < W; ++k) {
    value = fold(value, op(packs.at[k]...));
  }
  return value;
}

// This thread's share of the packs [first, end), which its block reads side by side.
template <int W, typename Fold, typename Op, typename... Inputs>
__device__ typename Fold::Value fold_packs(Fold fold, Op op, size_t first, size_t end, Inputs... inputs) {
  typename Fold::Value value = fold.start();
  size_t pack = first + threadIdx.x;
  for (; pack + (packs_in_flight - 1) * blockDim.x < end; pack += packs_in_flight * blockDim.x) {
#pragma unroll
    for (int k = 0; k < packs_in_flight; ++k) {
      value = fold(value, fold_pack<W>(fold, op, inputs.template load<W>((pack + k * blockDim.x) * W)...));
    }
  }
#pragma unroll 1
  for (; pack < end; pack += blockDim.x) {
    value = fold(value, fold_pack<W>(fold, op, inputs.template load<W>(pack * W)...));
  }
  return value;
}

template <int W, typename Fold, typename Op, typename... Inputs>
__global__ void __launch_bounds__(reduce_threads)
    reduce_kernel(Fold fold, Op op, float* out, size_t count, size_t packs_per_block, Scratch room,
                  Inputs... inputs) {
  using Value = typename Fold::Value;
  const size_t first = blockIdx.x * packs_per_block;
  const size_t end = first + packs_per_block < count / W ? first + packs_per_block : count / W;
  Value value = fold_packs<W>(fold, op, first, end, inputs...);
  if (blockIdx.x == 0 && threadIdx.x < count % W) {
    value = fold(value, fold_pack<1>(fold, op, inputs.template load<1>(count - 1 - threadIdx.x)...));
  }
  value = fold_block(fold, value);

  // The block that finishes last folds every block's part.
  Value* partials = static_cast<Value*>(room.partials);
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = value;
    __threadfence();
    is_last = atomicInc(room.counter, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) {
    return;
  }
  __threadfence();
  value = fold.start();
  for (unsigned block = threadIdx.x; block < gridDim.x; block += reduce_threads) {
    value = fold(value, partials[block]);
  }
  value = fold_block(fold, value);
  if (threadIdx.x == 0) {
    *out = fold.finish(value);
  }
}

template <typename Fold, typename Op, typename... Inputs>
void reduce(Fold fold, Op op, const Floats& out, size_t count, Inputs... inputs) {
  const int width = PackWidth<typename Inputs::Item...>::value;
  // Many blocks share the work evenly, but each costs an atomic. So blocks first grow in number until they
  // fill any card, then to four steps each, then in number again.
  const size_t step = reduce_threads * packs_in_flight, enough_blocks = 2048, most_blocks = 8192;
  const unsigned short_run = blocks_for(count / width, step * enough_blocks);
  const unsigned long_run = blocks_for(count / width, step * most_blocks);
  const size_t packs_per_block = step * (short_run < 4 ? short_run : (long_run > 4 ? long_run : 4));
  const unsigned blocks = blocks_for(count / width, packs_per_block);
  const Scratch room = scratch();
  reduce_kernel<width>
      <<<blocks, reduce_threads>>>(fold, op, out.data(), count, packs_per_block, room, inputs...);
}

// Sums scale * op(inputs[i]...), compares with the same sum of term(i), and times.
template <typename Op, typename... Inputs>
void verify_sum(Op op, size_t count, double scale, Formula term, size_t bytes_read, Inputs... inputs) {
  const Floats total(1);
  const auto run = [&] { reduce(ScaledSum{static_cast<float>(scale)}, op, total, count, inputs...); };
  run();
  expect_sum(total, count, term, scale);
  measure(moving(bytes_read), run);
}

struct Identity {
  __device__ float operator()(float x) const { return x; }
};

}  // namespace smoke
