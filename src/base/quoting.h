#pragma once

#include <string>
#include <string_view>

#include "base/os.h"
#include "base/text.h"

namespace gpubuild {

// nvcc, Make and PyTorch's Ninja files all paste paths into shell commands unquoted. Such a path survives
// that.
bool is_plain_path(std::string_view path);
// One word for a POSIX shell; plain words stay bare.
std::string quote_for_sh(std::string_view word);
// One argument as the Microsoft C runtime splits them. This is not cmd's quoting.
std::string quote_for_windows_program(std::string_view word);
std::string command_line(const Strings& words, Os os);

}  // namespace gpubuild
