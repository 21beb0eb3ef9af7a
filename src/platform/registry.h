#pragma once

#include <string>

#include "base/text.h"

// Reading the Windows registry. A key such as "SOFTWARE\\Microsoft" is looked up in the machine's and the
// user's hive, in the 32-bit view and then the 64-bit one. On Linux there is nothing.
namespace gpubuild {

// Every text that the value has in those places.
Strings registry_values(const std::string& key, const std::string& name);
Strings registry_subkeys(const std::string& key);

}  // namespace gpubuild
