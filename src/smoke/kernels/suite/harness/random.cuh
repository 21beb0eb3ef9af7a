// Random numbers as a function of a seed and an index: no state to set up, and the host can repeat them.
#pragma once

#include "check.h"

namespace smoke {

// MurmurHash3's finalizer: each bit of the result depends on every bit of x.
__host__ __device__ inline uint32_t scramble(uint32_t x) {
  x = (x ^ x >> 16) * 0x85EBCA6Bu;
  x = (x ^ x >> 13) * 0xC2B2AE35u;
  return x ^ x >> 16;
}

// In (0, 1), and exact in float32. The sequence repeats after 2^32 indices.
__host__ __device__ inline float fraction_at(uint32_t seed, size_t index) {
  return ((scramble(static_cast<uint32_t>(index) * 0x9E3779B1u + seed) >> 9) + 0.5f) * (1.0f / (1 << 23));
}

inline uint32_t random_seed() { return static_cast<uint32_t>(random_fraction() * 4294967296.0); }

}  // namespace smoke
