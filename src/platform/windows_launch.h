#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "base/variables.h"

// How Windows finds and starts a program. Pure.
namespace gpubuild {

// The files that a name may mean, in the order of PATHEXT. On Linux, only itself.
Strings program_spellings(const std::string& path, const Variables& environment);

// cmd's command line has no escape for a percent sign, so it is spelled as this variable, which must hold
// one.
inline constexpr std::string_view percent_variable = "GPUBUILD_PERCENT";

// A call of a batch file, for `cmd /s /c`. Throws Error for a word that cmd cannot pass on as it is.
std::string batch_call(const Strings& words);
// The line for CreateProcess. `cmd` is the path of cmd.exe, which runs batch files.
std::string windows_command_line(const Strings& words, const std::string& cmd);

}  // namespace gpubuild
