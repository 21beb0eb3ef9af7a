#pragma once

#include <string>

#include "detect/inventory.h"

namespace gpubuild {

// An empty pin admits everything.
bool meets_pin(const CudaToolkit& toolkit, const std::string& pin);
bool meets_pin(const HostCompiler& compiler, const std::string& pin);

}  // namespace gpubuild
