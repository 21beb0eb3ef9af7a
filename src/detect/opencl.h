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

// That process is gpubuild, with this argument and the platform's index.
inline constexpr const char* opencl_argument = "--try-opencl";
void run_opencl_platform(int index);

}  // namespace gpubuild
