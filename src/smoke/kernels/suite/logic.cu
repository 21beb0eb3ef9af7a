// Caffe2's comparisons and logic, which give one flag for each element.
#include "harness/map.cuh"

using namespace smoke;

namespace {

const Integers often_equal = {-3, 3};
const Integers flags = {0, 1};

struct Less {
  __device__ Flag operator()(float a, float b) const { return a < b; }
  double reference(double a, double b) const { return a < b; }
};
struct LessOrEqual {
  __device__ Flag operator()(float a, float b) const { return a <= b; }
  double reference(double a, double b) const { return a <= b; }
};
struct Greater {
  __device__ Flag operator()(float a, float b) const { return a > b; }
  double reference(double a, double b) const { return a > b; }
};
struct GreaterOrEqual {
  __device__ Flag operator()(float a, float b) const { return a >= b; }
  double reference(double a, double b) const { return a >= b; }
};
struct And {
  __device__ Flag operator()(Flag a, Flag b) const { return a & b; }
  double reference(double a, double b) const { return a != 0 && b != 0; }
};
struct Or {
  __device__ Flag operator()(Flag a, Flag b) const { return a | b; }
  double reference(double a, double b) const { return a != 0 || b != 0; }
};
struct Xor {
  __device__ Flag operator()(Flag a, Flag b) const { return a ^ b; }
  double reference(double a, double b) const { return a != b; }
};
struct Not {
  __device__ Flag operator()(Flag x) const { return x ^ 1; }
  double reference(double x) const { return x == 0; }
};

}  // namespace

CHECK(lt) { check_binary<Flag, float>(Less(), often_equal, often_equal); }
CHECK(lt_to_row) { check_to_row<Flag, float>(Less(), often_equal, often_equal); }
CHECK(le) { check_binary<Flag, float>(LessOrEqual(), often_equal, often_equal); }
CHECK(le_to_row) { check_to_row<Flag, float>(LessOrEqual(), often_equal, often_equal); }
CHECK(gt) { check_binary<Flag, float>(Greater(), often_equal, often_equal); }
CHECK(gt_to_row) { check_to_row<Flag, float>(Greater(), often_equal, often_equal); }
CHECK(ge) { check_binary<Flag, float>(GreaterOrEqual(), often_equal, often_equal); }
CHECK(ge_to_row) { check_to_row<Flag, float>(GreaterOrEqual(), often_equal, often_equal); }

CHECK(and_flags) { check_binary<Flag, Flag>(And(), flags, flags); }
CHECK(and_to_row) { check_to_row<Flag, Flag>(And(), flags, flags); }
CHECK(or_flags) { check_binary<Flag, Flag>(Or(), flags, flags); }
CHECK(or_to_row) { check_to_row<Flag, Flag>(Or(), flags, flags); }
CHECK(xor_flags) { check_binary<Flag, Flag>(Xor(), flags, flags); }
CHECK(xor_to_row) { check_to_row<Flag, Flag>(Xor(), flags, flags); }
CHECK(not_flags) { check_unary<Flag, Flag>(Not(), flags); }
