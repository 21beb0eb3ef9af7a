#include "cli/commands.h"

namespace gpubuild {

std::vector<CommandSpec> all_commands() {
  std::vector<CommandSpec> commands;
  commands.push_back(detect_command());
  commands.push_back(env_command());
  commands.push_back(run_command());
  commands.push_back(patch_command());
  return commands;
}

}  // namespace gpubuild
