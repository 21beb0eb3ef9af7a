// Torch's loss functions. Each gives one element's loss and its slope; forward is their mean, and the
// gradient is the slope over the element count. The losses use the fast logarithm, whose error of 2^-21
// vanishes in a mean, so that they keep up with memory.
#include "harness/map.cuh"
#include "harness/reduce.cuh"

using namespace smoke;

namespace {

const Uniform values = {-2, 2};
const Uniform probabilities = {0.02, 0.98};

struct Signs {
  double operator()(size_t) const { return random_fraction() < 0.5 ? -1 : 1; }
};
struct SomeZero {
  double operator()(size_t) const { return fmax(1.2 * random_fraction() - 0.2, 0.0); }
};

struct Abs {
  __device__ static float loss(float x, float t) { return fabsf(x - t); }
  __device__ static float slope(float x, float t) { return x >= t ? 1.0f : -1.0f; }
  static double reference_loss(double x, double t) { return fabs(x - t); }
  static double reference_slope(double x, double t) { return x >= t ? 1 : -1; }
};

struct Bce {
  __device__ static float loss(float x, float t) {
    return -t * __logf(x + 1e-12f) - (1 - t) * __logf(1 - x + 1e-12f);
  }
  __device__ static float slope(float x, float t) {
    return __fdividef(x - t, (x + 1e-12f) * (1 - x + 1e-12f));
  }
  static double reference_loss(double x, double t) { return -t * log(x) - (1 - t) * log(1 - x); }
  static double reference_slope(double x, double t) { return (1 - t) / (1 - x) - t / x; }
};

// x is a log-probability.
struct DistKlDiv {
  __device__ static float loss(float x, float t) { return t > 0 ? t * (__logf(t) - x) : 0; }
  __device__ static float slope(float, float t) { return t > 0 ? -t : 0; }
  static double reference_loss(double x, double t) { return t > 0 ? t * (log(t) - x) : 0; }
  static double reference_slope(double, double t) { return t > 0 ? -t : 0; }
};

struct Mse {
  __device__ static float loss(float x, float t) { return (x - t) * (x - t); }
  __device__ static float slope(float x, float t) { return 2 * (x - t); }
  static double reference_loss(double x, double t) { return (x - t) * (x - t); }
  static double reference_slope(double x, double t) { return 2 * (x - t); }
};

struct Margin {
  __device__ static float loss(float x, float t) { return fmaxf(1 - x * t, 0); }
  __device__ static float slope(float x, float t) { return x * t < 1 ? -t : 0; }
  static double reference_loss(double x, double t) { return x * t < 1 ? 1 - x * t : 0; }
  static double reference_slope(double x, double t) { return x * t < 1 ? -t : 0; }
};

struct SmoothL1 {
  __device__ static float loss(float x, float t) { return slope(x, t) * (x - t - 0.5f * slope(x, t)); }
  __device__ static float slope(float x, float t) { return fminf(fmaxf(x - t, -1), 1); }
  static double reference_loss(double x, double t) {
    return fabs(x - t) < 1 ? (x - t) * (x - t) / 2 : fabs(x - t) - 0.5;
  }
  static double reference_slope(double x, double t) { return fabs(x - t) < 1 ? x - t : (x > t ? 1 : -1); }
};

struct SoftMargin {
  __device__ static float loss(float x, float t) {
    return fmaxf(-x * t, 0) + __logf(1 + __expf(-fabsf(x * t)));
  }
  __device__ static float slope(float x, float t) { return __fdividef(-t, 1 + __expf(x * t)); }
  static double reference_loss(double x, double t) { return log(1 + exp(-x * t)); }
  static double reference_slope(double x, double t) { return -t * exp(-x * t) / (1 + exp(-x * t)); }
};

template <typename Criterion>
struct Loss {
  __device__ float operator()(float x, float t) const { return Criterion::loss(x, t); }
};
template <typename Criterion>
struct Gradient {
  float share;
  __device__ float operator()(float x, float t) const { return share * Criterion::slope(x, t); }
};

template <typename Criterion>
void check_forward(Formula inputs, Formula targets) {
  for_each_size([&](size_t n) {
    const Floats x(n, inputs), t(n, targets);
    const auto term = [&](size_t i) { return Criterion::reference_loss(x[i], t[i]); };
    verify_sum(Loss<Criterion>(), n, 1.0 / n, term, x.bytes() + t.bytes(), each(x), each(t));
  });
}

// `arrays_read` is 1 for a slope that ignores the input.
template <typename Criterion>
void check_gradient(Formula inputs, Formula targets, int arrays_read = 2) {
  for_each_size([&](size_t n) {
    const Floats x(n, inputs), t(n, targets), gradient(n);
    const auto reference = [&](size_t i) { return Criterion::reference_slope(x[i], t[i]) / n; };
    const Tolerance tolerance = {rounding.relative, rounding.absolute / n};
    verify_map(Gradient<Criterion>{1.0f / n}, gradient, tolerance, reference, arrays_read * x.bytes(),
               each(x), each(t));
  });
}

// L1Cost has no target, and is a sum.
struct Magnitude {
  __device__ float operator()(float x) const { return fabsf(x); }
};
struct Sign {
  __device__ float operator()(float x) const { return x > 0 ? 1.0f : (x < 0 ? -1.0f : 0.0f); }
  double reference(double x) const { return x == 0 ? 0 : x / fabs(x); }
};

}  // namespace

CHECK(abs_forward) { check_forward<Abs>(values, values); }
CHECK(abs_gradient) { check_gradient<Abs>(values, values); }
CHECK(bce_forward) { check_forward<Bce>(probabilities, probabilities); }
CHECK(bce_gradient) { check_gradient<Bce>(probabilities, probabilities); }
CHECK(dist_kl_div_forward) { check_forward<DistKlDiv>(Uniform{-4, 0}, SomeZero()); }
CHECK(dist_kl_div_gradient) { check_gradient<DistKlDiv>(Uniform{-4, 0}, SomeZero(), 1); }
CHECK(mse_forward) { check_forward<Mse>(values, values); }
CHECK(mse_gradient) { check_gradient<Mse>(values, values); }
CHECK(margin_forward) { check_forward<Margin>(values, Signs()); }
CHECK(margin_gradient) { check_gradient<Margin>(values, Signs()); }
CHECK(smooth_l1_forward) { check_forward<SmoothL1>(values, values); }
CHECK(smooth_l1_gradient) { check_gradient<SmoothL1>(values, values); }
CHECK(soft_margin_forward) { check_forward<SoftMargin>(values, Signs()); }
CHECK(soft_margin_gradient) { check_gradient<SoftMargin>(values, Signs()); }

CHECK(l1_cost_forward) {
  for_each_size([](size_t n) {
    const Floats x(n, values);
    verify_sum(Magnitude(), n, 1, [&](size_t i) { return fabs(x[i]); }, x.bytes(), each(x));
  });
}
CHECK(l1_cost_gradient) { check_unary<float, float>(Sign(), Integers{-3, 3}, exactly); }
