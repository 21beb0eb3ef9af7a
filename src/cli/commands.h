#pragma once

#include "cli/command.h"

namespace gpubuild {

CommandSpec doctor_command();
CommandSpec detect_command();
CommandSpec env_command();
CommandSpec run_command();
CommandSpec patch_command();
CommandSpec smoke_command();
CommandSpec setup_command();
CommandSpec build_command();
CommandSpec explain_command();
CommandSpec fix_command();

}  // namespace gpubuild
