// Torch's SpatialClassNLL, RReLU and LookupTable.
#include "harness/map.cuh"
#include "harness/random.cuh"
#include "harness/reduce.cuh"

using namespace smoke;

namespace {

const int threads = 256;
const Uniform values = {-2, 2};

// SpatialClassNLL: the weighted mean, over every pixel, of minus the score of its target class.

struct Weighted {
  float sum, weight;
};
__device__ Weighted shuffle_down(Weighted value, int distance) {
  return Weighted{smoke::shuffle_down(value.sum, distance), smoke::shuffle_down(value.weight, distance)};
}

struct WeightedMean {
  using Value = Weighted;
  float* total_weight;  // kept for the gradient

  __device__ Weighted start() const { return Weighted{0, 0}; }
  __device__ Weighted operator()(Weighted a, Weighted b) const {
    return Weighted{a.sum + b.sum, a.weight + b.weight};
  }
  __device__ float finish(Weighted total) const {
    *total_weight = total.weight;
    return total.sum / total.weight;
  }
};

struct PixelLoss {
  const float* scores;  // images x classes x pixels
  const float* weights;
  size_t classes, pixels;

  __device__ Weighted operator()(size_t i, int64_t target) const {
    const float score = scores[i + (i / pixels * (classes - 1) + target) * pixels];
    return Weighted{-weights[target] * score, weights[target]};
  }
};

// Writes the zeros too, so that the gradient is made in one pass. A thread takes W pixels.
template <int W>
__global__ void nll_gradient(const int64_t* targets, const float* weights, const float* total_weight,
                             int classes, size_t pixels, float* gradient) {
  const size_t pixel = (size_t(blockIdx.x) * threads + threadIdx.x) * W, image = blockIdx.y;
  if (pixel >= pixels) {
    return;
  }
  const Pack<int64_t, W> target = Dense<int64_t>{targets}.load<W>(image * pixels + pixel);
  const float share = -1 / *total_weight;
  Pack<float, W>* out = reinterpret_cast<Pack<float, W>*>(gradient + image * classes * pixels + pixel);
  for (int c = 0; c < classes; ++c) {
    const float slope = share * weights[c];
    out[c * (pixels / W)] = map_pack<float, W>([=](int64_t t) { return t == c ? slope : 0.0f; }, target);
  }
}

struct Segmentation {
  Segmentation(size_t images, int classes, size_t pixels)
      : images(images),
        pixels(pixels),
        classes(classes),
        scores(images * classes * pixels, Uniform{-4, 0}),
        weights(classes, Uniform{0.5, 2}),
        targets(images * pixels, Integers{0, classes - 1}),
        loss(1),
        total_weight(1) {
    begin_case("%zux%dx%zu", images, classes, pixels);
    for (size_t i = 0; i < targets.size(); ++i) {
      const size_t target = static_cast<size_t>(targets[i]);
      reference_sum -= weights[target] * scores[(i / pixels * classes + target) * pixels + i % pixels];
      reference_weight += weights[target];
    }
  }

  void forward() const {
    const PixelLoss term = {scores.data(), weights.data(), size_t(classes), pixels};
    reduce(WeightedMean{total_weight.data()}, term, loss, targets.size(), Index(), each(targets));
  }

  size_t images, pixels;
  int classes;
  Floats scores, weights;
  Buffer<int64_t> targets;
  Floats loss, total_weight;
  double reference_sum = 0, reference_weight = 0;
};

void for_each_segmentation(Callback<void, const Segmentation&> body) {
  body(Segmentation(2, 3, 1028));
  body(Segmentation(3, 7, 37 * 41));
  if (benchmarking()) {
    body(Segmentation(16, 16, 1024 * 1024));
  }
}

// RReLU: negative inputs leak, by a random slope in training and by the mean slope otherwise. The gradient
// draws the same slopes again instead of reading them back.
struct RRelu {
  uint32_t seed;
  float lower, upper;

  __device__ float operator()(size_t i, float x, float value) const {
    return x > 0 ? value : value * (lower + (upper - lower) * fraction_at(seed, i));
  }
  __device__ float operator()(size_t i, float x) const { return (*this)(i, x, x); }
  double slope(size_t i, double x) const {
    return x > 0 ? 1 : lower + static_cast<double>(upper - lower) * fraction_at(seed, i);
  }
};

void check_rrelu(float lower, float upper) {
  const RRelu op = {random_seed(), lower, upper};
  for_each_size([&](size_t n) {
    const Floats x(n, values), y(n);
    verify_map(
        op, y, rounding, [&](size_t i) { return x[i] * op.slope(i, x[i]); }, x.bytes(), Index(), each(x));
  });
}

// LookupTable: rows of a table, chosen by indices that may repeat. A block takes one index.

__global__ void lookup_gradient(const int64_t* indices, const float* upstream, size_t width, int64_t padding,
                                float scale, float* gradient) {
  const int64_t row = indices[blockIdx.x];
  for (size_t i = threadIdx.x; row != padding && i < width; i += threads) {
    atomicAdd(gradient + row * width + i, scale * upstream[blockIdx.x * width + i]);
  }
}

// Only the first block to claim a row rescales it.
__global__ void lookup_renorm(const int64_t* indices, unsigned* claims, size_t width, float power,
                              float max_norm, float* table) {
  __shared__ bool claimed;
  __shared__ float factor;
  if (threadIdx.x == 0) {
    claimed = atomicAdd(claims + indices[blockIdx.x], 1u) == 0;
  }
  __syncthreads();
  if (!claimed) {
    return;
  }
  float* row = table + indices[blockIdx.x] * width;
  float sum = 0;
  for (size_t i = threadIdx.x; i < width; i += threads) {
    sum += powf(fabsf(row[i]), power);
  }
  sum = fold_block(ScaledSum{1}, sum);
  if (threadIdx.x == 0) {
    factor = fminf(max_norm / powf(sum, 1 / power), 1);
  }
  __syncthreads();
  for (size_t i = threadIdx.x; i < width; i += threads) {
    row[i] *= factor;
  }
}

struct Lookup {
  Lookup()
      : rows(benchmarking() ? 30011 : 41),
        width(benchmarking() ? 512 : 301),
        count(benchmarking() ? 16381 : 53),
        indices(count, Integers{0, static_cast<int>(rows) - 1}),
        table(rows * width, values) {
    begin_case("%u indices into %zux%zu", count, rows, width);
  }
  size_t start_of(size_t index) const { return static_cast<size_t>(indices[index]) * width; }

  size_t rows, width;
  unsigned count;
  Buffer<int64_t> indices;
  Floats table;
};

}  // namespace

CHECK(spatial_class_nll_forward) {
  for_each_segmentation([](const Segmentation& s) {
    s.forward();
    expect(s.loss, rounding, [&](size_t) { return s.reference_sum / s.reference_weight; });
    measure(moving(s.targets.bytes() + s.targets.size() * sizeof(float)), [&] { s.forward(); });
  });
}

CHECK(spatial_class_nll_gradient) {
  for_each_segmentation([](const Segmentation& s) {
    const Floats gradient(s.scores.size());
    const int width = s.pixels % 4 == 0 ? 4 : 1;
    const auto kernel = width == 4 ? &nll_gradient<4> : &nll_gradient<1>;
    const dim3 grid(blocks_for(s.pixels, threads * width), static_cast<unsigned>(s.images));
    const auto run = [&] {
      kernel<<<grid, threads>>>(s.targets.data(), s.weights.data(), s.total_weight.data(), s.classes,
                                s.pixels, gradient.data());
    };
    s.forward();
    run();
    expect(gradient, Tolerance{4e-6, 0}, [&](size_t i) -> double {
      const size_t c = i / s.pixels % s.classes, pixel = i / s.pixels / s.classes * s.pixels + i % s.pixels;
      return s.targets[pixel] == c ? -s.weights[c] / s.reference_weight : 0;
    });
    measure(moving(s.targets.bytes() + gradient.bytes()), run);
  });
}

CHECK(rrelu_training) { check_rrelu(1 / 8.0f, 1 / 3.0f); }
CHECK(rrelu_evaluation) { check_rrelu(11 / 48.0f, 11 / 48.0f); }

CHECK(rrelu_gradient) {
  const RRelu op = {random_seed(), 1 / 8.0f, 1 / 3.0f};
  for_each_size([&](size_t n) {
    const Floats x(n, values), upstream(n, values), gradient(n);
    const auto reference = [&](size_t i) { return upstream[i] * op.slope(i, x[i]); };
    verify_map(op, gradient, rounding, reference, 2 * x.bytes(), Index(), each(x), each(upstream));
  });
}

CHECK(lookup_table_gradient) {
  const Lookup l;
  const Floats upstream(l.count * l.width, values);
  const int64_t padding = static_cast<int64_t>(l.indices[0]);
  const float scale = 0.5f;
  const auto run = [&] {
    lookup_gradient<<<l.count, threads>>>(l.indices.data(), upstream.data(), l.width, padding, scale,
                                          l.table.data());
  };
  run();
  HostArray<double> added(l.table.size());
  for (size_t i = 0; i < upstream.size(); ++i) {
    added[l.start_of(i / l.width) + i % l.width] +=
        l.indices[i / l.width] == padding ? 0 : scale * upstream[i];
  }
  expect(l.table, rounding, [&](size_t i) { return l.table[i] + added[i]; });
  measure(moving(3 * upstream.bytes()), run);
}

CHECK(lookup_table_renorm) {
  const Lookup l;
  const Buffer<unsigned> claims(l.rows);
  // Near the rows' typical norm, so that about half of them shrink.
  const float power = 3, max_norm = static_cast<float>(cbrt(2.0 * l.width));
  const auto run = [&] {
    CUDA(cudaMemsetAsync(claims.data(), 0, claims.bytes()));
    lookup_renorm<<<l.count, threads>>>(l.indices.data(), claims.data(), l.width, power, max_norm,
                                        l.table.data());
  };
  run();
  HostArray<double> norms(l.rows);  // of the rows in use
  for (size_t index = 0; index < l.count; ++index) {
    double sum = 0;
    for (size_t i = 0; i < l.width; ++i) {
      sum += pow(fabs(l.table[l.start_of(index) + i]), 3.0);
    }
    norms[static_cast<size_t>(l.indices[index])] = cbrt(sum);
  }
  expect(l.table, rounding, [&](size_t i) {
    return norms[i / l.width] > max_norm ? l.table[i] * max_norm / norms[i / l.width] : l.table[i];
  });
  measure(Work(), run);
}
