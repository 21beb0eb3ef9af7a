#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace gpubuild {

struct Parsed {
  const CommandSpec* command = nullptr;  // null when the answer is `text`: the help or the version
  std::string text;
};

// Fills in the flags' targets. Throws Error on bad usage.
Parsed parse_command_line(const Strings& arguments, const std::vector<CommandSpec>& commands,
                          const std::vector<Flag>& common_flags);

// The answer to `--help --json`, from which the man page, the completions and the reference are generated.
std::string command_table_document(const std::vector<CommandSpec>& commands,
                                   const std::vector<Flag>& common_flags);

}  // namespace gpubuild
