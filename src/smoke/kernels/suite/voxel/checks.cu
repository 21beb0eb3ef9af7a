// build: thrust
// build: cuda 10.1
#include "downsample.h"

using namespace smoke;
using namespace voxel;

namespace {

const int threads = 256;

// The points lie in the unit cube, which has `side` cells along each edge. A power of two keeps it exact.
__global__ void find_cells(const Point* points, size_t count, int side, uint32_t* cells, uint32_t* order) {
  const size_t i = size_t(blockIdx.x) * threads + threadIdx.x;
  if (i < count) {
    const Point p = points[i];
    cells[i] = (int(p.z * side) * side + int(p.y * side)) * side + int(p.x * side);
    order[i] = static_cast<uint32_t>(i);
  }
}

__global__ void gather(const Point* points, const uint32_t* order, size_t count, PointSum* sorted) {
  const size_t i = size_t(blockIdx.x) * threads + threadIdx.x;
  if (i < count) {
    const Point p = points[order[i]];
    sorted[i] = PointSum{p.x, p.y, p.z, 1};
  }
}

__global__ void find_centroids(const PointSum* sums, size_t count, Point* centroids) {
  const size_t i = size_t(blockIdx.x) * threads + threadIdx.x;
  if (i < count) {
    const PointSum s = sums[i];
    centroids[i] = Point{s.x / s.count, s.y / s.count, s.z / s.count};
  }
}

// An array that lasts one call. Without a pool it costs a cudaMalloc and a cudaFree, as a device_vector does.
template <typename T>
class Temporary {
 public:
  Temporary(Pool* pool, size_t count) : pool_(pool) {
    if (pool) {
      data = reinterpret_cast<T*>(pool->allocate(count * sizeof(T)));
    } else {
      CUDA(cudaMalloc(&data, count * sizeof(T)));
    }
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (pool_) {
      pool_->deallocate(nullptr, 0);
    } else {
      cudaFree(data);
    }
  }

  T* data;

 private:
  Pool* pool_;
};

// Returns the number of centroids, which come in the order of their cells.
size_t downsample(Pool* pool, const Point* points, size_t count, int side, Point* centroids) {
  const Temporary<uint32_t> cells(pool, count), order(pool, count);
  const Temporary<PointSum> sorted(pool, count), sums(pool, count);
  const unsigned blocks = blocks_for(count, threads);
  find_cells<<<blocks, threads>>>(points, count, side, cells.data, order.data);
  CUDA(cudaGetLastError());
  sort_by_cell(pool, cells.data, order.data, count);
  gather<<<blocks, threads>>>(points, order.data, count, sorted.data);
  const size_t filled = sum_by_cell(pool, cells.data, sorted.data, count, order.data, sums.data);
  find_centroids<<<blocks_for(filled, threads), threads>>>(sums.data, filled, centroids);
  return filled;
}

// Writes three coordinates for each filled cell, and returns how many those are.
size_t reference(const Floats& cloud, int side, HostArray<double>& centroids) {
  const size_t cells = size_t(side) * side * side;
  HostArray<double> sums(4 * cells);
  for (size_t i = 0; i < cloud.size(); i += 3) {
    const size_t cell = size_t((floor(cloud[i + 2] * side) * side + floor(cloud[i + 1] * side)) * side +
                               floor(cloud[i] * side));
    for (size_t axis = 0; axis < 4; ++axis) {
      sums[4 * cell + axis] += axis < 3 ? cloud[i + axis] : 1;
    }
  }
  size_t filled = 0;
  for (size_t cell = 0; cell < cells; ++cell) {
    if (sums[4 * cell + 3] > 0) {  // NOLINT(clang-analyzer-core.*): it misses that new T[n]() zeroes
      for (size_t axis = 0; axis < 3; ++axis) {
        centroids[3 * filled + axis] = sums[4 * cell + axis] / sums[4 * cell + 3];
      }
      ++filled;
    }
  }
  return filled;
}

void check_cloud(size_t count, int side, bool pooled) {
  begin_case("%zu points", count);
  const Floats cloud(3 * count, Uniform{0, 0.999});
  HostArray<double> wanted(cloud.size());
  const size_t wanted_count = reference(cloud, side, wanted);
  const Floats centroids(cloud.size());
  Pool pool(pooled ? 64 * count + (size_t(1) << 20) : 1);
  size_t filled = 0;
  const auto run = [&] {
    filled = downsample(pooled ? &pool : nullptr, reinterpret_cast<const Point*>(cloud.data()), count, side,
                        reinterpret_cast<Point*>(centroids.data()));
  };
  run();
  expect_that(filled == wanted_count, "%zu cells hold points, not %zu", filled, wanted_count);
  const Floats written(3 * filled);
  CUDA(cudaMemcpy(written.data(), centroids.data(), written.bytes(), cudaMemcpyDeviceToDevice));
  expect(written, rounding, wanted);
  measure(Work(), run);
}

void check_downsampling(bool pooled) {
  check_cloud(20011, 16, pooled);
  if (benchmarking()) {
    check_cloud(1000003, 64, pooled);
    check_cloud(10000019, 128, pooled);
  }
}

}  // namespace

CHECK(default_allocator) { check_downsampling(false); }
CHECK(memory_pool) { check_downsampling(true); }
