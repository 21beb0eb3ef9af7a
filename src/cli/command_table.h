#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace gpubuild {

// The answer to `--help --json`, from which the man page, the completions and the reference are generated.
std::string command_table_document(const std::vector<CommandSpec>& commands,
                                   const std::vector<Flag>& common_flags);

}  // namespace gpubuild
