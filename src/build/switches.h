#pragma once

#include <string_view>

#include "base/arch.h"
#include "project/needs.h"

// A CMakeLists.txt's or Makefile's own settings for the GPU. Pure; `script` has no comments.
namespace gpubuild {

// Turns on a CUDA switch that is off by default, and gives an architecture setting the targets, spelt as its
// default is: GPU=1, CUDA_ARCH=86.
BuildOptions gpu_options(std::string_view script, BuildSystem system, const Archs& archs);

}  // namespace gpubuild
