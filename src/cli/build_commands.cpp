#include "base/error.h"
#include "base/lists.h"
#include "builder/build.h"
#include "cli/command.h"
#include "doctor/setup.h"
#include "explain/explanation.h"
#include "platform/input.h"
#include "report/commands.h"

// The commands that prepare a build, run it, and explain its failure.
namespace gpubuild {
namespace {

constexpr int most_jobs = 1 << 16;

Outcome outcome_of(const StepsReport& report, const Context& context) {
  const int own_code = has_errors(report.findings) ? exit_problem : exit_ok;
  return {report.exit_code != 0 ? report.exit_code : own_code,
          context.json ? steps_document(report) : steps_text(report, context.verbose, context.style),
          report.findings, report.project};
}

Flag no_patch_flag(ExamineOptions& options) {
  return {"--no-patch", "", "Leave the source as it is", &options.no_patch};
}

Flag require_gpu_flag(ExamineOptions& options) {
  return {"--require-gpu", "", "Fail when no GPU is visible", &options.require_gpu};
}

Strings as_typed(Choice choice) {
  Strings words;
  for (const Flag& flag : with_choice({}, choice, Machines::This)) {
    if (const std::string& value = *std::get<std::string*>(flag.target); !value.empty()) {
      append(words, {flag.names, value});
    }
  }
  return words;
}

struct ExplainOptions {
  std::string subject;
  bool list = false;
};

Outcome explain_subject(const ExplainOptions& options, const Context& context) {
  if (options.list) {
    return {.output = context.json ? explanation_document(explain_all_ids()) : ids_text()};
  }
  if (options.subject.empty() && input_is_terminal()) {
    throw Error("name a log, an id, or - for standard input");
  }
  const Explanation explanation = explain(options.subject.empty() ? "-" : options.subject);
  return {.output = context.json ? explanation_document(explanation)
                                 : explanation_text(explanation, context.style)};
}

}  // namespace

CommandSpec setup_command() {
  const auto options = std::make_shared<SetupOptions>();
  return {
      .name = "setup",
      .summary = "The CI step: choose, export the settings, repair the source, run the kernel suite",
      .examples = {"gpubuild setup . --arch 8.6"},
      .flags = with_choice({{"DIR", "", "The project to choose for and repair", &options->folder},
                            no_patch_flag(options->examine),
                            {"--no-smoke", "", "Do not build and run the kernel suite", &options->no_smoke},
                            require_gpu_flag(options->examine)},
                           options->choice, Machines::This),
      .run = [options](const Context& context) {
        // Azure's agent reads both streams, and under --json stdout holds the document alone.
        return outcome_of(set_up(*options, context.json ? Stream::Err : Stream::Out, context), context);
      }};
}

CommandSpec build_command() {
  const auto request = std::make_shared<BuildRequest>();
  return {
      .name = "build",
      .summary = "Choose a toolchain, repair the source, build it, and check the result",
      .examples = {"gpubuild build maskrcnn-benchmark", "gpubuild build --arch 8.6 --install",
                   "gpubuild build darknet --option CUDNN=1", "gpubuild build some-project -- ./make.sh"},
      .flags = with_choice(
          {{"DIR", "", "The project; by default the current folder", &request->folder},
           {"--install", "", "Also make an editable install, which touches no other package",
            &request->install},
           {"-j,--jobs", "N", "Compile N files at once; by default as many as cores and memory allow",
            Flag::Count{&request->jobs, most_jobs}},
           {"--option", "NAME=VALUE", "Set this CMake or Make option; may be repeated", &request->options},
           {"--plain", "", "Compile as the project does, with none of the speed-ups", &request->plain},
           {"--quick", "", "Skip the proof", &request->examine.quick},
           no_patch_flag(request->examine),
           require_gpu_flag(request->examine)},
          request->choice, Machines::This),
      .child_command = &request->command,
      .run = [request](const Context& context) {
        request->choice_as_typed = as_typed(request->choice);
        const auto warn = [&](const Findings& findings) { report_aside(findings, context); };
        return outcome_of(build(*request, warn, context), context);
      }};
}

CommandSpec explain_command() {
  const auto options = std::make_shared<ExplainOptions>();
  return {
      .name = "explain",
      .summary = "Find a failed build's root cause in its log, or say what an id means",
      .examples = {"gpubuild explain build.log", "pip install . 2>&1 | gpubuild explain -",
                   "gpubuild explain gcc-too-new"},
      .flags = {{"LOG", "", "A log, - for standard input, or the id of a finding or rule", &options->subject},
                {"--list", "", "List every id", &options->list}},
      .run = [options](const Context& context) { return explain_subject(*options, context); }};
}

}  // namespace gpubuild
