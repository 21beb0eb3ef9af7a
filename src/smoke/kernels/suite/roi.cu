// ROIAlign and ROIPool on NCHW features, as Mask R-CNN and Fast R-CNN define them. A box is five floats:
// image, left, top, right, bottom.
#include "harness/check.h"

using namespace smoke;

namespace {

struct Shape {
  int images, channels, height, width;
  int boxes, bins;  // each box becomes bins x bins values in each channel
  int samples;      // ROIAlign's, along a bin's side; 0 adapts them to the box
  float scale;      // from the boxes' coordinates to the features'

  __host__ __device__ size_t plane(int image, int channel) const {
    return (size_t(image) * channels + channel) * height * width;
  }
  __host__ __device__ size_t pooled(int box, int channel, int bin) const {
    return (size_t(box) * channels + channel) * bins * bins + bin;
  }
};

// A thread takes one bin of one box in several channels, which share the sampling arithmetic. The grid's
// slow axis is the channels, so that the planes being read fit in the cache.
const int threads = 256;
const int channels_per_thread = 2;

struct Task {
  int box, bin, channel, channels;

  __device__ explicit Task(const Shape& shape) {
    const int index = blockIdx.x * threads + threadIdx.x;
    box = index / (shape.bins * shape.bins);
    bin = index % (shape.bins * shape.bins);
    channel = blockIdx.y * channels_per_thread;
    channels = min(channels_per_thread, shape.channels - channel);
  }
};

dim3 grid_for(const Shape& shape) {
  return dim3(blocks_for(shape.boxes * shape.bins * shape.bins, threads),
              blocks_for(shape.channels, channels_per_thread));
}

// ROIAlign along one axis of one bin.
struct Axis {
  int samples, size;
  float first, step;

  __device__ Axis(float low, float high, int bin, int size, const Shape& shape) : size(size) {
    const float length = fmaxf((high - low) * shape.scale, 1) / shape.bins;
    samples = shape.samples > 0 ? shape.samples : static_cast<int>(ceilf(length));
    step = length / samples;
    first = low * shape.scale + bin * length + step / 2;
  }

  // The two cells around a sample and their weights, which are zero outside the features.
  __device__ void locate(int sample, int (&cell)[2], float (&weight)[2]) const {
    const float place = first + sample * step;
    const float share = place >= -1 && place <= size ? 1.0f / samples : 0;
    const float inside = fminf(fmaxf(place, 0), size - 1.0f);
    cell[0] = static_cast<int>(inside);
    cell[1] = min(cell[0] + 1, size - 1);
    weight[1] = (inside - cell[0]) * share;
    weight[0] = share - weight[1];
  }
};

// Calls visit(c, offset in the features, weight) for each cell that the task's bin samples in its channel c.
template <typename Visit>
__device__ void sample_bin(const Shape& shape, const float* boxes, const Task& task, Visit visit) {
  const float* box = boxes + task.box * 5;
  const Axis down(box[2], box[4], task.bin / shape.bins, shape.height, shape);
  const Axis across(box[1], box[3], task.bin % shape.bins, shape.width, shape);
  const size_t start = shape.plane(static_cast<int>(box[0]), task.channel);
  for (int i = 0; i < down.samples; ++i) {
    for (int j = 0; j < across.samples; ++j) {
      int y[2], x[2];
      float y_weight[2], x_weight[2];
      down.locate(i, y, y_weight);
      across.locate(j, x, x_weight);
#pragma unroll
      for (int c = 0; c < channels_per_thread; ++c) {
#pragma unroll
        for (int corner = 0; corner < 4; ++corner) {
          if (c < task.channels) {
            const int cell = (c * shape.height + y[corner / 2]) * shape.width + x[corner % 2];
            visit(c, start + cell, y_weight[corner / 2] * x_weight[corner % 2]);
          }
        }
      }
    }
  }
}

__global__ void align_forward(Shape shape, const float* boxes, const float* __restrict__ features,
                              float* pooled) {
  const Task task(shape);
  if (task.box >= shape.boxes) {
    return;
  }
  float sums[channels_per_thread] = {};
  sample_bin(shape, boxes, task,
             [&](int c, size_t cell, float weight) { sums[c] += weight * features[cell]; });
#pragma unroll
  for (int c = 0; c < channels_per_thread; ++c) {
    if (c < task.channels) {
      pooled[shape.pooled(task.box, task.channel + c, task.bin)] = sums[c];
    }
  }
}

__global__ void align_backward(Shape shape, const float* boxes, const float* __restrict__ pooled_gradient,
                               float* gradient) {
  const Task task(shape);
  if (task.box >= shape.boxes) {
    return;
  }
  sample_bin(shape, boxes, task, [&](int c, size_t cell, float weight) {
    atomicAdd(gradient + cell, weight * pooled_gradient[shape.pooled(task.box, task.channel + c, task.bin)]);
  });
}

// ROIPool's cells [first, end) along one axis of one bin. Integer division keeps the edges exact.
struct Span {
  int first, end;

  __device__ Span(float low, float high, int bin, int size, const Shape& shape) {
    const int origin = static_cast<int>(roundf(low * shape.scale));
    const int length = max(static_cast<int>(roundf(high * shape.scale)) - origin + 1, 1);
    first = max(origin + bin * length / shape.bins, 0);
    end = min(origin + ((bin + 1) * length + shape.bins - 1) / shape.bins, size);
  }
};

// `winners` receives each maximum's cell in its plane, or -1 for an empty bin.
__global__ void pool_forward(Shape shape, const float* boxes, const float* __restrict__ features,
                             float* pooled, int* winners) {
  const Task task(shape);
  if (task.box >= shape.boxes) {
    return;
  }
  const float* box = boxes + task.box * 5;
  const Span down(box[2], box[4], task.bin / shape.bins, shape.height, shape);
  const Span across(box[1], box[3], task.bin % shape.bins, shape.width, shape);
  for (int channel = task.channel; channel < task.channel + task.channels; ++channel) {
    const float* plane = features + shape.plane(static_cast<int>(box[0]), channel);
    float best = 0;
    int winner = -1;
    for (int y = down.first; y < down.end; ++y) {
      for (int cell = y * shape.width + across.first; cell < y * shape.width + across.end; ++cell) {
        if (winner < 0 || plane[cell] > best) {
          best = plane[cell];
          winner = cell;
        }
      }
    }
    pooled[shape.pooled(task.box, channel, task.bin)] = best;
    winners[shape.pooled(task.box, channel, task.bin)] = winner;
  }
}

__global__ void pool_backward(Shape shape, const float* boxes, const float* pooled_gradient,
                              const int* winners, float* gradient) {
  const Task task(shape);
  if (task.box >= shape.boxes) {
    return;
  }
  for (int channel = task.channel; channel < task.channel + task.channels; ++channel) {
    const size_t index = shape.pooled(task.box, channel, task.bin);
    if (winners[index] >= 0) {
      atomicAdd(gradient + shape.plane(static_cast<int>(boxes[task.box * 5]), channel) + winners[index],
                pooled_gradient[index]);
    }
  }
}

// Some boxes cross the edge and some are under a cell wide.
struct RandomBoxes {
  Shape shape;
  mutable double corner[2];

  double operator()(size_t index) const {
    const size_t field = index % 5;
    if (field == 0) {
      return Integers{0, shape.images - 1}(index);
    }
    const double extent = (field % 2 ? shape.width : shape.height) / shape.scale;
    const double fraction = random_fraction();
    corner[field % 2] = field < 3 ? (fraction - 0.1) * extent : corner[field % 2] + 0.3 * fraction * extent;
    return corner[field % 2];
  }
};

// Random features and boxes, with the references.
class Scene {
 public:
  explicit Scene(const Shape& shape)
      : shape(shape),
        features(shape.plane(shape.images, 0), Uniform{-1, 1}),
        boxes(shape.boxes * 5, RandomBoxes{shape, {}}) {
    begin_case("%d boxes, %dx%d bins, %d samples, on %dx%dx%dx%d", shape.boxes, shape.bins, shape.bins,
               shape.samples, shape.images, shape.channels, shape.height, shape.width);
  }

  size_t pooled_size() const { return shape.pooled(shape.boxes, 0, 0); }
  size_t plane_of(size_t index) const {
    return shape.plane(static_cast<int>(box_value(index, 0)),
                       static_cast<int>(index / (shape.bins * shape.bins) % shape.channels));
  }

  // Calls visit(offset in the features, weight) for each term of one ROIAlign output.
  void align_terms(size_t index, Callback<void, size_t, double> visit) const {
    const double left = box_value(index, 1) * shape.scale, top = box_value(index, 2) * shape.scale;
    const double bin_width = fmax(box_value(index, 3) * shape.scale - left, 1.0) / shape.bins;
    const double bin_height = fmax(box_value(index, 4) * shape.scale - top, 1.0) / shape.bins;
    const double rows = shape.samples > 0 ? shape.samples : ceil(bin_height);
    const double columns = shape.samples > 0 ? shape.samples : ceil(bin_width);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        const double y = top + bin_height * (bin_row(index) + (i + 0.5) / rows);
        const double x = left + bin_width * (bin_column(index) + (j + 0.5) / columns);
        if (y >= -1 && y <= shape.height && x >= -1 && x <= shape.width) {
          interpolate(plane_of(index), y, x, 1 / (rows * columns), visit);
        }
      }
    }
  }

  // The cell that one ROIPool output takes, or -1.
  int pool_winner(size_t index) const {
    const double left = round(box_value(index, 1) * shape.scale),
                 top = round(box_value(index, 2) * shape.scale);
    const double width = fmax(round(box_value(index, 3) * shape.scale) - left + 1, 1.0);
    const double height = fmax(round(box_value(index, 4) * shape.scale) - top + 1, 1.0);
    const int bottom = static_cast<int>(top + ceil((bin_row(index) + 1) * height / shape.bins));
    const int right = static_cast<int>(left + ceil((bin_column(index) + 1) * width / shape.bins));
    const size_t plane = plane_of(index);
    int winner = -1;
    for (int y = static_cast<int>(top + floor(bin_row(index) * height / shape.bins)); y < bottom; ++y) {
      for (int x = static_cast<int>(left + floor(bin_column(index) * width / shape.bins)); x < right; ++x) {
        const int cell = y * shape.width + x;
        const bool inside = y >= 0 && y < shape.height && x >= 0 && x < shape.width;
        if (inside && (winner < 0 || features[plane + cell] > features[plane + winner])) {
          winner = cell;
        }
      }
    }
    return winner;
  }

  const Shape shape;
  const Floats features, boxes;

 private:
  void interpolate(size_t plane, double y, double x, double weight,
                   Callback<void, size_t, double> visit) const {
    y = fmin(fmax(y, 0.0), shape.height - 1.0);
    x = fmin(fmax(x, 0.0), shape.width - 1.0);
    for (int row = static_cast<int>(y); row <= static_cast<int>(ceil(y)); ++row) {
      for (int column = static_cast<int>(x); column <= static_cast<int>(ceil(x)); ++column) {
        visit(plane + size_t(row) * shape.width + column,
              weight * (1 - fabs(y - row)) * (1 - fabs(x - column)));
      }
    }
  }

  double box_value(size_t index, int field) const { return boxes[index / shape.pooled(1, 0, 0) * 5 + field]; }
  double bin_row(size_t index) const { return static_cast<double>(index / shape.bins % shape.bins); }
  double bin_column(size_t index) const { return static_cast<double>(index % shape.bins); }
};

void for_each_scene(Callback<void, const Scene&> body) {
  const Shape checked[] = {{2, 11, 19, 23, 13, 7, 2, 0.25f}, {1, 3, 37, 29, 9, 3, 0, 0.5f}};
  const Shape timed[] = {{1, 61, 37, 51, 101, 7, 2, 0.25f}, {2, 256, 200, 304, 1000, 7, 2, 0.25f}};
  for (int i = 0; i < 2; ++i) {
    body(Scene(benchmarking() ? timed[i] : checked[i]));
  }
}

// A sample's place is rounded to float32, and its error grows with the features' size.
Tolerance align_tolerance(const Shape& shape) { return Tolerance{0, 1e-6 * (shape.height + shape.width)}; }

}  // namespace

CHECK(align_forward) {
  for_each_scene([](const Scene& scene) {
    const Floats pooled(scene.pooled_size());
    const auto run = [&] {
      align_forward<<<grid_for(scene.shape), threads>>>(scene.shape, scene.boxes.data(),
                                                        scene.features.data(), pooled.data());
    };
    run();
    expect(pooled, align_tolerance(scene.shape), [&](size_t i) -> double {
      double sum = 0;
      scene.align_terms(i, [&](size_t cell, double weight) { sum += weight * scene.features[cell]; });
      return sum;
    });
    measure(Work(), run);
  });
}

CHECK(align_backward) {
  for_each_scene([](const Scene& scene) {
    const Floats upstream(scene.pooled_size(), Uniform{-1, 1}), gradient(scene.features.size());
    const auto run = [&] {
      CUDA(cudaMemsetAsync(gradient.data(), 0, gradient.bytes()));
      align_backward<<<grid_for(scene.shape), threads>>>(scene.shape, scene.boxes.data(), upstream.data(),
                                                         gradient.data());
    };
    run();
    HostArray<double> wanted(gradient.size());
    for (size_t i = 0; i < upstream.size(); ++i) {
      scene.align_terms(i, [&](size_t cell, double weight) { wanted[cell] += weight * upstream[i]; });
    }
    expect(gradient, align_tolerance(scene.shape), wanted);
    measure(Work(), run);
  });
}

CHECK(pool_forward) {
  for_each_scene([](const Scene& scene) {
    const Floats pooled(scene.pooled_size());
    const Buffer<int> winners(pooled.size());
    const auto run = [&] {
      pool_forward<<<grid_for(scene.shape), threads>>>(scene.shape, scene.boxes.data(), scene.features.data(),
                                                       pooled.data(), winners.data());
    };
    run();
    expect(winners, exactly, [&](size_t i) { return scene.pool_winner(i); });
    expect(pooled, exactly, [&](size_t i) -> double {
      const int winner = scene.pool_winner(i);
      return winner < 0 ? 0 : scene.features[scene.plane_of(i) + winner];
    });
    measure(Work(), run);
  });
}

CHECK(pool_backward) {
  for_each_scene([](const Scene& scene) {
    const Floats pooled(scene.pooled_size()), upstream(pooled.size(), Uniform{-1, 1}),
        gradient(scene.features.size());
    const Buffer<int> winners(pooled.size());
    pool_forward<<<grid_for(scene.shape), threads>>>(scene.shape, scene.boxes.data(), scene.features.data(),
                                                     pooled.data(), winners.data());
    const auto run = [&] {
      CUDA(cudaMemsetAsync(gradient.data(), 0, gradient.bytes()));
      pool_backward<<<grid_for(scene.shape), threads>>>(scene.shape, scene.boxes.data(), upstream.data(),
                                                        winners.data(), gradient.data());
    };
    run();
    HostArray<double> wanted(gradient.size());
    for (size_t i = 0; i < upstream.size(); ++i) {
      const int winner = scene.pool_winner(i);
      if (winner >= 0) {
        wanted[scene.plane_of(i) + winner] += upstream[i];
      }
    }
    expect(gradient, Tolerance{1e-5, 1e-4}, wanted);
    measure(Work(), run);
  });
}
