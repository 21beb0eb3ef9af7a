#include <fmt/format.h>

#include "base/log.h"
#include "base/path.h"
#include "base/quoting.h"
#include "detect/private_toolchains.h"
#include "fix/plan.h"
#include "platform/file_lock.h"
#include "platform/files.h"
#include "platform/input.h"
#include "platform/process.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

constexpr std::chrono::minutes longest_silence{60};  // conda says nothing while it downloads
constexpr std::size_t output_kept = 1500;

// Why the command failed; empty if it did not.
std::string run(const Action& action, const Variables& environment) {
  std::string tail;
  // Not in the project, where a folder named pip would be run instead of pip.
  const TempFolder elsewhere;
  Command command = command_from(action.command, environment);
  command.folder = elsewhere.path();
  command.silence_limit = longest_silence;
  command.environment.set("GIT_TERMINAL_PROMPT", "0");
  command.on_output = [&](std::string_view output) {
    log::detail(trim(output));
    tail += output;
    tail.erase(0, tail.size() - std::min(tail.size(), output_kept));
  };
  const ProcessResult result = run_process(command);
  return result.ok() ? ""
                     : fmt::format("{} {}\n{}{}", file_name(command.program), result.describe_end(),
                                   as_utf8(tail), result.output);
}

std::string install(const Action& action, const Variables& environment) {
  const std::string& folder = action.new_toolchain;
  make_folders(parent_of(folder));
  const FileLock one_at_a_time(join_path(parent_of(folder), ".lock"));
  if (is_file(join_path(folder, complete_marker))) {
    return "";
  }
  // conda would replace it.
  if (kind_of(folder) != FileKind::Missing) {
    return folder + " has appeared since the plan was made";
  }
  std::string problem = run(action, environment);
  if (problem.empty()) {
    write_file(join_path(folder, complete_marker), command_line(action.command, environment.os()) + "\n");
  }
  return problem;
}

}  // namespace

Step carry_out(const Action& action, const Variables& environment, Findings& findings) {
  log::progress(action.goal + " ...");
  const std::string problem =
      action.new_toolchain.empty() ? run(action, environment) : install(action, environment);
  if (!problem.empty()) {
    findings.push_back({"install-failed", Severity::Error, "this step failed: " + action.goal, problem,
                        "run `gpubuild fix` again once that is put right; nothing half-installed is used"});
  }
  return {action.name, passed_if(problem.empty()), action.goal};
}

}  // namespace gpubuild
