#pragma once

#include <string>

#include "detect/inventory.h"

namespace gpubuild {

// An empty pin admits everything.
bool meets_pin(const CudaToolkit& toolkit, const std::string& pin);
bool meets_pin(const HostCompiler& compiler, const std::string& pin);
// A bare "14" means gcc 14 where there is one, so that clang 14 never stands in for it.
std::string spelled_out(const std::string& pin, const std::vector<HostCompiler>& compilers);

}  // namespace gpubuild
