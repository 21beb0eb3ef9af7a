// Caffe2's elementwise arithmetic. A row form repeats one row down a matrix, a column form one column across.
#include "harness/map.cuh"

using namespace smoke;

namespace {

const Uniform values = {-2, 2};
const Uniform positive = {0.25, 4};
const Uniform near_one = {0.98, 1.02};  // for the forms in place, which a benchmark applies again and again

struct Exp {
  __device__ float operator()(float x) const { return expf(x); }
  double reference(double x) const { return exp(x); }
};
struct Log {
  __device__ float operator()(float x) const { return logf(x); }
  double reference(double x) const { return log(x); }
};
struct Sqr {
  __device__ float operator()(float x) const { return x * x; }
  double reference(double x) const { return x * x; }
};
// For a positive base. powf's care for the others would make it slower than memory.
struct Powx {
  float exponent;
  __device__ float operator()(float x) const { return exp2f(exponent * log2f(x)); }
  double reference(double x) const { return pow(x, static_cast<double>(exponent)); }
};
struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
  double reference(double a, double b) const { return a + b; }
};
struct Sub {
  __device__ float operator()(float a, float b) const { return a - b; }
  double reference(double a, double b) const { return a - b; }
};
struct Mul {
  __device__ float operator()(float a, float b) const { return a * b; }
  double reference(double a, double b) const { return a * b; }
};
struct Div {
  __device__ float operator()(float a, float b) const { return a / b; }
  double reference(double a, double b) const { return a / b; }
};

// y[r][c] = op(y[r][c], b[c])
template <typename Op>
void check_to_row_in_place(Op op) {
  for_each_shape([&](size_t rows, size_t columns) {
    const Floats y(rows * columns, values), b(columns, near_one);
    const auto reference = [&](size_t i) { return op.reference(y[i], b[i % columns]); };
    verify_map(op, y, rounding, reference, y.bytes(), each(y), every_row(b));
  });
}

}  // namespace

CHECK(exp) { check_unary<float, float>(Exp(), values); }
CHECK(log) { check_unary<float, float>(Log(), positive); }
CHECK(sqr) { check_unary<float, float>(Sqr(), values); }
CHECK(powx) { check_unary<float, float>(Powx{1.7f}, positive); }

CHECK(add) { check_binary<float, float>(Add(), values, positive); }
CHECK(add_to_row) { check_to_row<float, float>(Add(), values, positive); }
CHECK(add_to_row_in_place) { check_to_row_in_place(Add()); }
CHECK(add_to_column) { check_to_column(Add(), values, near_one); }

CHECK(sub) { check_binary<float, float>(Sub(), values, positive); }
CHECK(sub_to_row) { check_to_row<float, float>(Sub(), values, positive); }
CHECK(sub_to_row_in_place) { check_to_row_in_place(Sub()); }
CHECK(sub_to_column) { check_to_column(Sub(), values, near_one); }

CHECK(mul) { check_binary<float, float>(Mul(), values, positive); }
CHECK(mul_to_row) { check_to_row<float, float>(Mul(), values, positive); }
CHECK(mul_to_row_in_place) { check_to_row_in_place(Mul()); }
CHECK(mul_to_column) { check_to_column(Mul(), values, near_one); }

CHECK(div) { check_binary<float, float>(Div(), values, positive); }
CHECK(div_to_row) { check_to_row<float, float>(Div(), values, positive); }
CHECK(div_to_row_in_place) { check_to_row_in_place(Div()); }
CHECK(div_to_column) { check_to_column(Div(), values, near_one); }
