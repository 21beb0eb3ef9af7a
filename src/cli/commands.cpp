#include "cli/commands.h"

namespace gpubuild {

std::vector<CommandSpec> all_commands() {
  return {doctor_command(), detect_command(), env_command(),   run_command(),     patch_command(),
          smoke_command(),  setup_command(),  build_command(), explain_command(), fix_command()};
}

}  // namespace gpubuild
