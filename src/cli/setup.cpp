#include "base/lists.h"
#include "cli/commands.h"
#include "cli/examination.h"
#include "env/shells.h"
#include "platform/console.h"
#include "platform/writing.h"
#include "smoke/smoke.h"

namespace gpubuild {
namespace {

struct SetupOptions {
  std::string project;
  bool no_smoke = false;
  ChoiceOptions choice;
  ExamineOptions examine{.quick = true};  // the suite proves more
};

Step export_step(Settings settings, const Context& context) {
  const Variables& environment = context.environment;
  if (const std::string file = environment.get("GITHUB_ENV"); !file.empty()) {
    if (const std::string path_file = environment.get("GITHUB_PATH"); !path_file.empty()) {
      append_file(path_file, github_path_lines(settings));
      std::erase_if(settings.variables, [](const auto& variable) { return variable.first == "PATH"; });
    }
    append_file(file, github_env_lines(settings));
    return {"env", StepStatus::Passed, "written to GITHUB_ENV for the later steps"};
  }
  if (!environment.get("TF_BUILD").empty()) {
    // The agent reads both streams, and under --json stdout holds the document alone.
    print(context.json ? Stream::Err : Stream::Out, azure_commands(settings));
    return {"env", StepStatus::Passed, "set as Azure Pipelines variables for the later steps"};
  }
  return {"env", StepStatus::Skipped,
          "not in GitHub Actions or Azure Pipelines; use `gpubuild env` or `gpubuild run`"};
}

Step smoke_step(const Selection& selection, const Context& context, Findings& findings) {
  const SmokeReport report = run_smoke(selection.resolution.toolchain, selection.inventory,
                                       activated_environment(selection, context), context.cache);
  const bool has_gpu = report.verdict != SmokeVerdict::NoGpu;
  for (const Finding& finding : report.findings) {
    if (has_gpu || !finding.id.starts_with("no-gpu")) {
      findings.push_back(finding);
    }
  }
  return {"smoke", has_gpu ? passed_if(report.verdict == SmokeVerdict::Passed) : StepStatus::Skipped,
          summary_of(report)};
}

Outcome setup(const SetupOptions& options, const Context& context) {
  require_this_machine(options.choice);
  const Selection selection = select_toolchain(options.choice, options.project, context);
  const Diagnosis diagnosis = examine(selection, options.examine, context);
  Findings findings = diagnosis.findings;
  Steps steps = planned_steps({"detect", "env", "patch", "smoke"});
  record(steps, toolchain_step("detect", diagnosis));
  if (!has_errors(findings)) {
    record(steps, export_step(settings_for(selection, context), context));
    record(steps, patch_step(diagnosis, findings));
    if (!options.no_smoke) {
      record(steps, smoke_step(selection, context, findings));
    }
  }
  return steps_outcome(has_errors(findings) ? exit_problem : exit_ok, steps, findings, selection.needs.folder,
                       context);
}

}  // namespace

CommandSpec setup_command() {
  const auto options = std::make_shared<SetupOptions>();
  std::vector<Flag> flags{{"DIR", "", "The project to choose for and repair", &options->project},
                          options->examine.no_patch_flag(),
                          {"--no-smoke", "", "Do not build and run the kernel suite", &options->no_smoke},
                          options->examine.require_gpu_flag()};
  append(flags, options->choice.flags());
  return {.name = "setup",
          .summary = "The CI step: choose, export the settings, repair the source, run the kernel suite",
          .examples = {"gpubuild setup . --arch 8.6"},
          .flags = flags,
          .run = [options](const Context& context) { return setup(*options, context); }};
}

}  // namespace gpubuild
