// build: full
// build: library curand curand.h
#include <curand.h>

#include "harness/check.h"

using namespace smoke;

namespace {

const curandRngType_t kind = CURAND_RNG_PSEUDO_PHILOX4_32_10;
const size_t count = 20012;  // normal values come in pairs

struct Generator {
  explicit Generator(bool on_host) {
    LIBRARY(on_host ? curandCreateGeneratorHost(&handle, kind) : curandCreateGenerator(&handle, kind));
    LIBRARY(curandSetPseudoRandomGeneratorSeed(handle, 2019));
  }
  ~Generator() { curandDestroyGenerator(handle); }
  curandGenerator_t handle;
};

}  // namespace

// The library's generator for the host gives the same sequence.
CHECK(uniform) {
  const Floats drawn(count);
  HostArray<float> wanted(count);
  const Generator on_device(false), on_host(true);
  LIBRARY(curandGenerateUniform(on_device.handle, drawn.data(), count));
  LIBRARY(curandGenerateUniform(on_host.handle, wanted.data(), count));
  expect(drawn, rounding, wanted);
  expect_distribution(drawn, 0.5, 1 / sqrt(12.0));
}

CHECK(normal) {
  const Floats drawn(count);
  const Generator on_device(false);
  LIBRARY(curandGenerateNormal(on_device.handle, drawn.data(), count, 1, 2));
  expect_distribution(drawn, 1, 2);
}
