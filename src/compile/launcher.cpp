#include "compile/launcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "compile/fast_compile.h"
#include "platform/console.h"
#include "platform/process.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

// As the shell, gcc, nvcc and their parts report it.
bool ran_out_of_memory(const ProcessResult& result) {
  for (const std::string_view sign :
       {"Killed", "signal 9", "out of memory", "Out of memory", "Cannot allocate memory"}) {
    if (!result.ok() && result.output.contains(sign)) {
      return true;
    }
  }
  return result.exit_code == 128 + 9;
}

ProcessResult run_with(int count, Command command, Slots& slots) {
  std::string output;
  command.on_output = [&](std::string_view piece) { output += piece; };
  slots.wait_for(count);
  ProcessResult result = run_process(command);
  result.output += output;
  return result;
}

}  // namespace

int launch_compiler(const Strings& words, const Variables& environment) {
  const LaunchSettings settings = LaunchSettings::from(environment);
  const Command plain = command_from(words, environment);
  const std::optional<Invocation> invocation = parse_invocation(words);
  if (!invocation && (!std::ranges::contains(words, "-c") || std::ranges::contains(words, "-") ||
                      std::ranges::contains(words, "-E"))) {
    return hand_over_to(plain);
  }
  Slots slots(settings.folder, settings.slots);
  if (invocation) {
    try {
      add_to_tally(settings, compile_fast(*invocation, environment, settings, slots));
      return 0;
    } catch (const std::exception& error) {
      append_file(settings.fallback_log, fmt::format("{}: {}\n", invocation->source, error.what()));
    }
  }
  ProcessResult result = run_with(settings.plain_slots, plain, slots);
  if (ran_out_of_memory(result) && settings.plain_slots < settings.slots) {
    result = run_with(settings.slots, plain, slots);
  }
  print(Stream::Err, result.output);
  add_to_tally(settings, result.ok() ? CompileOutcome::Plain : CompileOutcome::Failed);
  return result.exit_code < 0 ? 127 : result.exit_code;
}

}  // namespace gpubuild
