#pragma once

#include <string>
#include <string_view>

#include "base/os.h"
#include "base/text.h"

namespace gpubuild {

// One word for a POSIX shell; plain words stay bare.
std::string quote_for_sh(std::string_view word);
// One argument as the Microsoft C runtime splits them. This is not cmd's quoting.
std::string quote_for_windows_program(std::string_view word);
std::string command_line(const Strings& words, Os os);

}  // namespace gpubuild
