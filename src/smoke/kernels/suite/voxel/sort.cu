#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>

#include "downsample.h"

void voxel::sort_by_cell(Pool* pool, uint32_t* cells, uint32_t* order, size_t count) {
  if (pool) {
    thrust::sort_by_key(thrust::cuda::par(*pool), cells, cells + count, order);
  } else {
    thrust::sort_by_key(thrust::cuda::par, cells, cells + count, order);
  }
}
