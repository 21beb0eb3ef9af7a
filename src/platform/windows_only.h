#pragma once

#include <string>

#include "base/text.h"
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

// Reading the Windows registry. A key such as "SOFTWARE\\Microsoft" is looked up in the machine's and the
// user's hive, in the 32-bit view and then the 64-bit one. On Linux there is nothing.

// Every text that the value has in those places.
Strings registry_values(const std::string& key, const std::string& name);
Strings registry_subkeys(const std::string& key);

}  // namespace gpubuild
