#include "callee.h"

__device__ int linked_offset = 17;

__device__ int linked_function(int x) { return 3 * x + linked_offset; }
