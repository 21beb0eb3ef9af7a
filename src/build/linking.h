#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/finding.h"
#include "build/job.h"

namespace gpubuild {

// Why `file` does not load, from the line in which the system's loader said so.
Finding load_failure(const std::string& file, std::string_view said, const BuildJob& job);

// Asks the loader, without running any of the file's code, whether the C++ runtime has all that it needs.
// Other symbols may be left for the program that loads it.
std::optional<Finding> check_cxx_runtime(const std::string& file, const BuildJob& job);

}  // namespace gpubuild
