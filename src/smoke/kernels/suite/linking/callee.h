// What caller.cu uses from callee.cu.
#pragma once

extern __device__ int linked_offset;
__device__ int linked_function(int x);
