// Voxel downsampling with Thrust: the points in each cell of a grid become their centroid. The sort and the
// reduction each have a file, since they are the slowest of the suite to compile.
#pragma once

#include "harness/check.h"

namespace voxel {

struct Point {
  float x, y, z;
};
struct PointSum {
  float x, y, z, count;
};

// Scratch memory from one block that was allocated beforehand, where cupoch uses RMM's pool.
class Pool {
 public:
  using value_type = char;

  explicit Pool(size_t bytes) : block_(bytes) {}

  char* allocate(ptrdiff_t bytes) {
    const size_t start = used_;
    used_ += (static_cast<size_t>(bytes) + 255) / 256 * 256;
    if (used_ > block_.size()) {
      smoke::fail("Thrust asked for more than the pool's %zu bytes", block_.size());
    }
    ++loans_;
    return block_.data() + start;
  }
  void deallocate(char*, size_t) { used_ = --loans_ == 0 ? 0 : used_; }

 private:
  smoke::Buffer<char> block_;
  size_t used_ = 0;
  int loans_ = 0;
};

// With no pool, Thrust's default allocator serves.
void sort_by_cell(Pool* pool, uint32_t* cells, uint32_t* order, size_t count);
// Lists the cells that hold points in `filled`, and returns how many they are.
size_t sum_by_cell(Pool* pool, const uint32_t* cells, const PointSum* points, size_t count, uint32_t* filled,
                   PointSum* sums);

}  // namespace voxel
