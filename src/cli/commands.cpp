#include "cli/commands.h"

namespace gpubuild {

std::vector<CommandSpec> all_commands() {
  std::vector<CommandSpec> commands;
  return commands;
}

}  // namespace gpubuild
