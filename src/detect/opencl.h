#pragma once

#include <string>
#include <vector>

#include "base/variables.h"

namespace gpubuild {

struct OpenClDevice {
  std::string platform;
  std::string name;     // empty for a platform that has no device
  std::string problem;  // empty when it ran the kernel and got the right result
};

// Runs one kernel on every device. Each platform gets a process of its own, since drivers hang and crash.
std::vector<OpenClDevice> try_opencl(const Variables& environment, const std::string& cache_folder);

// In that process, this variable holds the platform's index, and `doctor` only calls run_opencl_platform().
inline constexpr const char* opencl_platform_variable = "GPUBUILD_OPENCL_PLATFORM";
void run_opencl_platform(int index);

}  // namespace gpubuild
