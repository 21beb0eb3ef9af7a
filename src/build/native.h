#pragma once

#include "build/build_log.h"
#include "build/job.h"

// Builds with CMake or Make. Each returns the result of the last command that it ran.
namespace gpubuild {

// Configures and builds in cmake_folder, both for one build type.
ProcessResult build_with_cmake(const BuildJob& job, BuildLog& log);
ProcessResult build_with_make(const BuildJob& job, BuildLog& log);

inline constexpr const char* cmake_folder = "build-gpubuild";

}  // namespace gpubuild
