#pragma once

#include <string>

#include "builder/job.h"
#include "syntax/script.h"

// What the drivers of CMake, Make and their like share.
namespace gpubuild {

// Turns on a CUDA switch that is off by default in `top`, and gives an architecture setting the targets,
// spelt as its default is: GPU=1, CUDA_ARCH=86. `all` has every script that may use the settings. Pure.
BuildOptions gpu_options(const Script& top, const Script& all, const Archs& archs);
// The user's options beat the profile's, which beat those.
BuildOptions project_options(const BuildJob& job, const Script& all);

// For a build that reads no variable for architectures, nvcc itself is told.
Variables telling_nvcc_the_archs(const BuildJob& job, const Script& all);

}  // namespace gpubuild
