// Caffe2's generators. Each is held against the host's own sequence, and against its distribution.
#include "harness/map.cuh"
#include "harness/random.cuh"

using namespace smoke;

namespace {

const double pi = 3.14159265358979323846;

struct RandUniform {
  uint32_t seed;
  float low, high;

  __device__ float operator()(size_t i) const { return low + (high - low) * fraction_at(seed, i); }
  double reference(size_t i) const { return low + (high - low) * static_cast<double>(fraction_at(seed, i)); }
};

// The Box-Muller transform.
struct RandGaussian {
  uint32_t seed;
  float mean, deviation;

  __device__ float operator()(size_t i) const {
    const float radius = sqrtf(-2 * logf(fraction_at(seed, 2 * i)));
    return mean + deviation * radius * __cosf(6.2831853f * (fraction_at(seed, 2 * i + 1) - 0.5f));
  }
  double reference(size_t i) const {
    const double radius = sqrt(-2 * log(static_cast<double>(fraction_at(seed, 2 * i))));
    return mean + deviation * radius * cos(2 * pi * (fraction_at(seed, 2 * i + 1) - 0.5));
  }
};

// Distinct integers from `low` on: the start of a random permutation of the values that are allowed.
struct RandUniformUnique {
  uint32_t seed;
  int low;
  uint32_t allowed;    // how many values there are to choose from
  int half_bits;       // 4^half_bits >= allowed
  const int* avoided;  // ascending
  int avoided_count;

  __device__ int operator()(size_t i) const {
    uint32_t rank = static_cast<uint32_t>(i);
    do {
      rank = permute(rank);
    } while (rank >= allowed);
    int value = low + static_cast<int>(rank);
    for (int k = 0; k < avoided_count && avoided[k] <= value; ++k) {
      ++value;
    }
    return value;
  }

  // A Feistel network, which is one-to-one whatever its round function.
  __device__ uint32_t permute(uint32_t x) const {
    const uint32_t mask = (1u << half_bits) - 1;
    for (uint32_t round = 0; round < 4; ++round) {
      x = (x & mask) << half_bits | ((x >> half_bits ^ scramble(((x & mask) * 4 + round) ^ seed)) & mask);
    }
    return x;
  }
};

template <typename Generator>
void check_generator(Generator generator, Tolerance tolerance, double mean, double deviation) {
  for_each_size([&](size_t n) {
    const Floats drawn(n);
    verify_map(generator, drawn, tolerance, [&](size_t i) { return generator.reference(i); }, 0, Index());
    if (n > 1000) {
      expect_distribution(drawn, mean, deviation);
    }
  });
}

}  // namespace

CHECK(uniform) { check_generator(RandUniform{random_seed(), -1, 3}, rounding, 1, 4 / sqrt(12.0)); }
CHECK(gaussian) { check_generator(RandGaussian{random_seed(), 1, 2}, Tolerance{0, 3e-5}, 1, 2); }

CHECK(uniform_unique) {
  const int low = -50, span = 3001, avoided_count = 29, gap = 100, count = 2003;
  begin_case("%d of %d", count, span);
  const Buffer<int> avoided(avoided_count, [&](size_t i) { return low + gap * static_cast<double>(i); });
  const Buffer<int> drawn(count);
  const RandUniformUnique generator = {random_seed(),  low,          span - avoided_count, 6,
                                       avoided.data(), avoided_count};
  const auto run = [&] { map(generator, drawn, Index()); };
  run();

  HostArray<int> values(count);
  HostArray<bool> taken(span);
  drawn.download(values.data(), 0, count);
  for (int i = 0; i < avoided_count; ++i) {
    taken[i * gap] = true;
  }
  int rises = 0;
  for (int i = 0; i < count; ++i) {
    const int value = values[i];
    expect_that(value >= low && value < low + span, "element %d is %d, which is out of range", i, value);
    expect_that(!taken[value - low], "element %d is %d, which is repeated or was to be avoided", i, value);
    taken[value - low] = true;
    rises += i > 0 && value > values[i - 1];
  }
  expect_that(rises > 0.45 * count && rises < 0.55 * count,
              "%d of %d values rise, so the order is not random", rises, count);
  measure(moving(drawn.bytes()), run);
}
