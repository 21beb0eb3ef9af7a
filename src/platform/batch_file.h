#pragma once

#include <string>

#include "platform/process.h"

namespace gpubuild {

struct BatchRun {
  ProcessResult result;  // its output is the script's own, with anything but ASCII left out
  // What cmd's `set` printed, in UTF-8.
  std::string variables_before;
  std::string variables_after;
};

// Runs a batch file for its effect on the variables. Only on Windows.
BatchRun run_batch_file(const Command& command);

}  // namespace gpubuild
