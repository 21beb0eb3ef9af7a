#pragma once

#include <string>
#include <string_view>

#include "env/settings.h"

// Settings in the language of each shell. Every value stays text. A writer throws Error for a value that its
// language cannot hold.
namespace gpubuild {

std::string sh_script(const Settings& settings);
std::string fish_script(const Settings& settings);
// Plain ASCII, so that it reads the same in every encoding that PowerShell may assume.
std::string powershell_script(const Settings& settings);
// For `cmake -C` or `--toolchain`.
std::string cmake_script(const Settings& settings);
// Logging commands for an Azure Pipelines step's stdout.
std::string azure_commands(const Settings& settings);
// Lines for the file that GITHUB_ENV names, and for that of GITHUB_PATH, which can stand in for the PATH
// line.
std::string github_env_lines(const Settings& settings);
std::string github_path_lines(const Settings& settings);

// Windows settings as a shell of MSYS2 or Cygwin takes them: PATH, alone, is in its own spelling.
Settings for_posix_shell(Settings settings, Subsystem subsystem);

// The program that started gpubuild, not $SHELL, which names the login shell even inside a bash script.
std::string calling_shell(const Variables& environment);

}  // namespace gpubuild
