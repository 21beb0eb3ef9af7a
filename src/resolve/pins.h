#pragma once

#include <string>

#include "model/inventory.h"

namespace gpubuild {

// An empty pin admits everything.
bool meets_pin(const CudaToolkit& toolkit, const std::string& pin);
bool meets_pin(const HostCompiler& compiler, const std::string& pin);
// The toolset as "14.38", as its compiler's "19.38" or "1938", as "v143", or by its Visual Studio's year.
bool meets_toolset_pin(const HostCompiler& compiler, const std::string& pin, const Inventory& inventory);
// "10.0.22621", "22621", "8.1", or "11" for any Windows 11 SDK.
bool meets_pin(const WindowsSdk& sdk, const Version& pin);
// A bare "14" means gcc 14 where there is one, so that clang 14 never stands in for it.
std::string spelled_out(const std::string& pin, const std::vector<HostCompiler>& compilers);

}  // namespace gpubuild
