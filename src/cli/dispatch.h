#pragma once

#include "base/text.h"

namespace gpubuild {

// Runs one command line and returns the exit code. `arguments` leaves out the program's name.
int run_command_line(const Strings& arguments);

}  // namespace gpubuild
