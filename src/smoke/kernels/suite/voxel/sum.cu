#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>

#include "downsample.h"

namespace voxel {
namespace {

struct SameCell {
  __host__ __device__ bool operator()(uint32_t a, uint32_t b) const { return a == b; }
};
struct Add {
  __host__ __device__ PointSum operator()(const PointSum& a, const PointSum& b) const {
    return PointSum{a.x + b.x, a.y + b.y, a.z + b.z, a.count + b.count};
  }
};

template <typename Policy>
size_t sum_with(Policy policy, const uint32_t* cells, const PointSum* points, size_t count, uint32_t* filled,
                PointSum* sums) {
  return thrust::reduce_by_key(policy, cells, cells + count, points, filled, sums, SameCell(), Add()).second -
         sums;
}

}  // namespace

size_t sum_by_cell(Pool* pool, const uint32_t* cells, const PointSum* points, size_t count, uint32_t* filled,
                   PointSum* sums) {
  return pool ? sum_with(thrust::cuda::par(*pool), cells, points, count, filled, sums)
              : sum_with(thrust::cuda::par, cells, points, count, filled, sums);
}

}  // namespace voxel
