// BLAS level 1, and its neighbours in Caffe2's math.h.
#include "harness/map.cuh"
#include "harness/reduce.cuh"

using namespace smoke;

namespace {

const Uniform values = {-2, 2};
const float alpha = 1.7f, beta = -0.6f;

// A factor that is passed by value, or that lives on the GPU.
struct Given {
  float value;
  __device__ float get() const { return value; }
};
struct OnDevice {
  const float* value;
  __device__ float get() const { return *value; }
};

struct Set {
  float value;
  __device__ float operator()() const { return value; }
};

template <typename Factor>
struct Scale {
  Factor a;
  __device__ float operator()(float x) const { return a.get() * x; }
  double reference(double x) const { return alpha * x; }
};

template <typename Factor>
struct Axpy {
  Factor a;
  __device__ float operator()(float x, float y) const { return a.get() * x + y; }
  double reference(double x, double y) const { return alpha * x + y; }
};

struct Axpby {
  float a, b;
  __device__ float operator()(float x, float y) const { return a * x + b * y; }
  double reference(double x, double y) const { return alpha * x + beta * y; }
};

struct Product {
  __device__ float operator()(float a, float b) const { return a * b; }
};

// y = op(x, y)
template <typename Op>
void check_update(Op op) {
  for_each_size([&](size_t n) {
    const Floats x(n, values), y(n, values);
    const auto reference = [&](size_t i) { return op.reference(x[i], y[i]); };
    verify_map(op, y, rounding, reference, x.bytes() + y.bytes(), each(x), each(y));
  });
}

}  // namespace

CHECK(set) {
  for_each_size(
      [](size_t n) { verify_map(Set{alpha}, Floats(n), exactly, [](size_t) { return alpha; }, 0); });
}

CHECK(scale) { check_unary<float, float>(Scale<Given>{{alpha}}, values); }
CHECK(axpy) { check_update(Axpy<Given>{{alpha}}); }
CHECK(axpby) { check_update(Axpby{alpha, beta}); }

CHECK(scale_by_pointer) {
  const Floats factor(1, Uniform{alpha, alpha});
  check_unary<float, float>(Scale<OnDevice>{{factor.data()}}, values);
}

CHECK(axpy_by_pointer) {
  const Floats factor(1, Uniform{alpha, alpha});
  check_update(Axpy<OnDevice>{{factor.data()}});
}

CHECK(sum) {
  for_each_size([](size_t n) {
    const Floats x(n, Uniform{-1, 2});
    verify_sum(Identity(), n, 1, [&](size_t i) { return x[i]; }, x.bytes(), each(x));
  });
}

CHECK(dot) {
  for_each_size([](size_t n) {
    const Floats a(n, Uniform{-1, 2}), b(n, Uniform{-1, 2});
    verify_sum(Product(), n, 1, [&](size_t i) { return a[i] * b[i]; }, 2 * a.bytes(), each(a), each(b));
  });
}
