#include "base/error.h"
#include "cli/command.h"
#include "doctor/examine.h"
#include "env/shells.h"
#include "fix/fix.h"
#include "platform/console.h"
#include "platform/input.h"
#include "platform/log.h"
#include "platform/process.h"
#include "platform/writing.h"
#include "report/commands.h"

// The commands that show, export or install a toolchain.
namespace gpubuild {
namespace {

struct ToolchainArguments {
  std::string folder;
  Choice choice;
  ExamineOptions examine{.tries_opencl = true};
  std::string shell;
  std::string output;
  Strings command;
};

Outcome doctor(const ToolchainArguments& options, const Context& context) {
  const Selection selection = select_toolchain(options.choice, options.folder, context);
  const Diagnosis diagnosis = examine(selection, options.examine, context);
  return {has_errors(diagnosis.findings) ? exit_problem : exit_ok,
          context.json ? doctor_document(diagnosis)
                       : doctor_text(diagnosis, selection.inventory, selection.project, context.verbose,
                                     context.style),
          diagnosis.findings, selection.project.folder};
}

Outcome env(const ToolchainArguments& options, const Context& context) {
  const std::string named = options.shell.empty() && context.json ? "json" : options.shell;
  const std::string shell = named.empty() ? calling_shell(context.environment) : named;
  const bool to_file = !options.output.empty();
  if (context.json && shell != "json" && !to_file) {
    throw Error("--json and --shell " + shell + " both want standard output; add --output FILE");
  }
  Choice choice = options.choice;
  choice.skips_vcvarsall = shell == "cmd" && !context.json;
  const auto [findings, settings, script] = export_settings(choice, options.folder, shell, to_file, context);
  const std::string document = env_document(settings.value_or(Settings()), findings);
  const bool prints_document = context.json || (shell == "json" && !to_file);
  if (!prints_document) {
    report_aside(findings, context);
  }
  if (settings && to_file && shell == "github") {
    append_file(options.output, script);  // other steps' lines may already be in GITHUB_ENV
  } else if (settings && to_file) {
    write_file(options.output, shell == "json" ? document : script);
  }
  const std::string text = to_file ? "" : script;
  return {.exit_code = settings ? exit_ok : exit_problem,
          .output = prints_document ? document : text,
          .is_script = !context.json && !context.redact};
}

Outcome run(const ToolchainArguments& options, const Context& context) {
  if (options.command.empty()) {
    throw Error("name the command after --, as in: gpubuild run -- make");
  }
  const Selection selection = select_toolchain(options.choice, options.folder, context);
  report_aside(selection.resolution.findings, context);
  if (!selection.resolution.toolchain) {
    return {exit_problem, context.json ? env_document({}, selection.resolution.findings) : ""};
  }
  return {hand_over_to(command_from(options.command, activated_environment(selection, context)))};
}

struct FixOptions : fix::Options {
  bool yes = false;
};

Outcome install(const FixOptions& options, const Context& context) {
  const auto ask = [&](const fix::Plan& plan) {
    if (!options.yes && !input_is_terminal()) {
      return fix::Answer::NobodyToAsk;
    }
    log::error(trim(plan_text(plan, context.environment.os(), {})));
    if (options.yes) {
      return fix::Answer::Yes;
    }
    print(Stream::Err, "\nRun this plan? [y/N] ");
    const std::string answer = to_lower(trim(read_input_line()));
    return answer == "y" || answer == "yes" ? fix::Answer::Yes : fix::Answer::No;
  };
  const fix::Report report = fix::run(options, ask, context);
  return {has_errors(report.findings) ? exit_problem : exit_ok,
          context.json ? fix_document(report) : fix_text(report, context.verbose, context.style)};
}

}  // namespace

CommandSpec doctor_command() {
  const auto options = std::make_shared<ToolchainArguments>();
  return {.name = "doctor",
          .summary = "Choose a toolchain, and prove it by compiling and running a kernel",
          .examples = {"gpubuild doctor", "gpubuild doctor some-project --cuda 12.4"},
          .flags = with_choice(
              {{"DIR", "", "A project whose needs and pending repairs to check too", &options->folder},
               {"--quick", "", "Skip the proof", &options->examine.quick},
               {"--require-gpu", "", "Fail when no GPU is visible", &options->examine.require_gpu}},
              options->choice, Machines::Any),
          .run = [options](const Context& context) { return doctor(*options, context); }};
}

CommandSpec detect_command() {
  const auto choice = std::make_shared<Choice>();
  return {
      .name = "detect",
      .summary = "List everything that is installed, and where it was found",
      .examples = {"gpubuild detect", "gpubuild detect --json --redact > machine.json"},
      .flags = {{"--cuda", "ROOT", "Also look at this toolkit", &choice->cuda},
                {"--host-compiler", "PATH", "Also look at this compiler", &choice->host_compiler},
                {"--python", "PATH|none", "Look at this Python instead of the active one", &choice->python},
                {"--machine", "FILE", "Show a saved `detect --json` instead of this machine",
                 &choice->machine}},
      .run = [choice](const Context& context) {
        const Inventory inventory = take_inventory(*choice, context);
        return Outcome{.output = context.json ? inventory_document(inventory)
                                              : inventory_text(inventory, context.style)};
      }};
}

CommandSpec env_command() {
  const auto options = std::make_shared<ToolchainArguments>();
  const Strings shells{"cmd", "json", "azure", "cmake", "fish", "github", "powershell", "sh"};
  return {.name = "env",
          .summary = "Print the settings for the chosen toolchain",
          .examples = {R"sh(eval "$(gpubuild env)")sh", "gpubuild env --shell fish | source",
                       "gpubuild env --output cuda.bat && call cuda.bat",
                       "gpubuild env | Out-String | Invoke-Expression",
                       "gpubuild env --shell cmake --output cuda.cmake && cmake -C cuda.cmake -B build"},
          .flags = with_choice({{"DIR", "", "The project to choose for", &options->folder},
                                {"--shell", "", "The language to write; by default the calling shell's",
                                 &options->shell, shells},
                                {"--output", "FILE", "Write to this file", &options->output}},
                               options->choice, Machines::Any),
          .run = [options](const Context& context) { return env(*options, context); }};
}

CommandSpec run_command() {
  const auto options = std::make_shared<ToolchainArguments>();
  return {.name = "run",
          .summary = "Run the command after -- with those settings",
          .examples = {"gpubuild run -- cmake -B build", "gpubuild run --project . -- python train.py"},
          .flags = with_choice({{"--project", "DIR", "The project to choose for", &options->folder}},
                               options->choice, Machines::This),
          .child_command = &options->command,
          .run = [options](const Context& context) { return run(*options, context); }};
}

CommandSpec fix_command() {
  const auto options = std::make_shared<FixOptions>();
  return {.name = "fix",
          .summary = "Show a plan that installs what is missing, and run it if you agree",
          .examples = {"gpubuild fix", "gpubuild fix some-project --yes", "gpubuild fix --cuda 12.4"},
          .flags = with_choice({{"DIR", "", "A project whose needs to meet too", &options->folder},
                                {"-y,--yes", "", "Run the plan without asking", &options->yes},
                                {"--quick", "", "Skip the proof at the end", &options->examine.quick}},
                               options->choice, Machines::This),
          .run = [options](const Context& context) { return install(*options, context); }};
}

}  // namespace gpubuild
