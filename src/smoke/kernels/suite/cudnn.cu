// build: full
// build: library cudnn cudnn.h
#include <cudnn.h>

#include "harness/check.h"

using namespace smoke;

namespace {

const int channels = 5, filters = 7, side = 19, taps = 3, out_side = side - taps + 1;

template <typename T, cudnnStatus_t (*Create)(T*), cudnnStatus_t (*Destroy)(T)>
struct Owned {
  Owned() { library_must_succeed(Create(&it), "creating a cuDNN object"); }
  ~Owned() { Destroy(it); }
  T it;
};
using Tensor = Owned<cudnnTensorDescriptor_t, cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor>;

}  // namespace

CHECK(convolution) {
  const Floats image(channels * side * side, Uniform{-1, 1}),
      weights(filters * channels * taps * taps, Uniform{-1, 1});
  const Floats result(filters * out_side * out_side);
  Owned<cudnnHandle_t, cudnnCreate, cudnnDestroy> handle;
  Owned<cudnnFilterDescriptor_t, cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor> filter;
  Owned<cudnnConvolutionDescriptor_t, cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor>
      convolution;
  Tensor in, out;
  LIBRARY(cudnnSetTensor4dDescriptor(in.it, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, channels, side, side));
  LIBRARY(cudnnSetTensor4dDescriptor(out.it, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, filters, out_side,
                                     out_side));
  LIBRARY(cudnnSetFilter4dDescriptor(filter.it, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, filters, channels, taps,
                                     taps));
  LIBRARY(cudnnSetConvolution2dDescriptor(convolution.it, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                          CUDNN_DATA_FLOAT));
#if CUDNN_MAJOR >= 8
  LIBRARY(cudnnSetConvolutionMathType(convolution.it, CUDNN_FMA_MATH));  // float32, not TF32
#endif
  const float one = 1, zero = 0;
  LIBRARY(cudnnConvolutionForward(handle.it, &one, in.it, image.data(), filter.it, weights.data(),
                                  convolution.it, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, nullptr, 0, &zero,
                                  out.it, result.data()));
  expect(result, Tolerance{0, 2e-5}, [&](size_t i) -> double {
    const size_t f = i / out_side / out_side, y = i / out_side % out_side, x = i % out_side;
    double sum = 0;
    for (size_t k = 0; k < channels * taps * taps; ++k) {
      sum += weights[f * channels * taps * taps + k] *
             image[(k / taps / taps * side + y + k / taps % taps) * side + x + k % taps];
    }
    return sum;
  });
}
