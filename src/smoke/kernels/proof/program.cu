// The smallest program that shows a toolchain at work: one kernel, with its result checked on the host.
// It prints the records that suite/harness/main.cpp describes.
#include <stdio.h>

static __global__ void square_indices(int* squares) { squares[threadIdx.x] = threadIdx.x * threadIdx.x + 1; }

static void report(const char* record) {
  printf("\n@smoke\t%s\n", record);
  fflush(stdout);
}

int main() {
  report("start\tproof");
  const int count = 256;
  int squares[count] = {};
  int* on_device = nullptr;
  cudaError_t error = cudaMalloc(&on_device, sizeof squares);
  if (error == cudaSuccess) {
    error = cudaMemset(on_device, 0, sizeof squares);
  }
  if (error == cudaSuccess) {
    square_indices<<<1, count>>>(on_device);
    error = cudaGetLastError();
  }
  if (error == cudaSuccess) {
    error = cudaMemcpy(squares, on_device, sizeof squares, cudaMemcpyDeviceToHost);
  }
  if (error != cudaSuccess) {
    printf("@smoke\tfailed\tproof\t%s\t%s\n", cudaGetErrorName(error), cudaGetErrorString(error));
    return 1;
  }
  for (int i = 0; i < count; ++i) {
    if (squares[i] != i * i + 1) {
      printf("@smoke\tfailed\tproof\twrong\telement %d is %d, not %d\n", i, squares[i], i * i + 1);
      return 1;
    }
  }
  report("passed\tproof");
  return 0;
}
