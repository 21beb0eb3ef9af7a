// Checking arithmetic in a floating-point type that is narrower than float32.
#pragma once

#include "check.h"

namespace smoke {

// The nearest number with this many significant bits, ties to even.
inline double rounded_to_bits(double x, int bits) {
  int exponent = 0;
  const double fraction = frexp(x, &exponent);
  return ldexp(nearbyint(ldexp(fraction, bits)), exponent - bits);
}

// The kernel takes one block and gives y = a * b + a, with each value and the result rounded once.
inline void check_narrow_arithmetic(void (*kernel)(const float*, const float*, float*), int bits, int sm) {
  require_architecture(reinterpret_cast<const void*>(kernel), sm);
  const unsigned count = 509;
  const Floats a(count, Uniform{0.5, 2}), b(count, Uniform{0.5, 2}), y(count);
  kernel<<<1, count>>>(a.data(), b.data(), y.data());
  expect(y, exactly, [&](size_t i) {
    return rounded_to_bits(rounded_to_bits(a[i], bits) * (rounded_to_bits(b[i], bits) + 1), bits);
  });
}

}  // namespace smoke
