#pragma once

#include <string>

#include "explain/log_reader.h"

namespace gpubuild {

// Reads a log in whatever form it was saved; "-" is standard input. Throws Error for what is no text.
LogFacts read_log(const std::string& path);

}  // namespace gpubuild
