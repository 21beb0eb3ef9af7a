#include "base/error.h"
#include "base/lists.h"
#include "cli/commands.h"
#include "cli/selection.h"
#include "platform/process.h"
#include "report/documents.h"

namespace gpubuild {
namespace {

struct RunOptions {
  std::string project;
  Strings command;
  ChoiceOptions choice;
};

Outcome run(const RunOptions& options, const Context& context) {
  if (options.command.empty()) {
    throw Error("name the command after --, as in: gpubuild run -- make");
  }
  const Selection selection = select_toolchain(options.choice, options.project, context);
  const Findings& findings = selection.resolution.findings;
  report_aside(findings, context);
  if (!selection.resolution.toolchain) {
    return {exit_problem, context.json ? env_document({}, findings) : ""};
  }
  return {hand_over_to(command_from(options.command, activated_environment(selection, context)))};
}

}  // namespace

CommandSpec run_command() {
  const auto options = std::make_shared<RunOptions>();
  std::vector<Flag> flags{{"--project", "DIR", "The project to choose for", &options->project}};
  append(flags, options->choice.flags());
  return {.name = "run",
          .summary = "Run the command after -- with those settings",
          .examples = {"gpubuild run -- cmake -B build", "gpubuild run --project . -- python train.py"},
          .flags = flags,
          .child_command = &options->command,
          .run = [options](const Context& context) { return run(*options, context); }};
}

}  // namespace gpubuild
