#ifndef __CUDA_ARCH__
#include "headers.h"
#endif
