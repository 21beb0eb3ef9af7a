#include <fmt/core.h>

#include "base/error.h"
#include "base/lists.h"
#include "base/log.h"
#include "build/products.h"
#include "build/setuptools.h"
#include "cli/commands.h"
#include "cli/examination.h"
#include "platform/file_lock.h"
#include "project/state_folder.h"

namespace gpubuild {
namespace {

struct Options {
  std::string project = ".";
  std::string jobs;
  bool install = false;
  Strings command;
  ChoiceOptions choice;
  ExamineOptions examine;
};

void check_usage(const Options& options, const Needs& needs) {
  if (!options.jobs.empty() && parse_int(options.jobs).value_or(0) < 1) {
    throw Error("--jobs " + options.jobs + " is not a positive number");
  }
  if (needs.build_system != BuildSystem::Setuptools && (options.install || options.command.empty())) {
    throw Error(fmt::format("there is no setup.py in {}{}", needs.folder,
                            options.install
                                ? " to install"
                                : "; name the build command after --, as in: gpubuild build -- make"));
  }
}

// Returns the exit code.
int build_and_verify(const Options& options, const BuildJob& job, Steps& steps, Findings& findings) {
  const FileLock one_build_at_a_time(prepared_state_path(job.needs.folder, "build.lock"));
  const Command command = options.command.empty()
                              ? setuptools_command(job)
                              : command_from(options.command, job.environment, job.needs.folder);
  BuildLog log(job.needs.folder);
  log::progress(fmt::format("Building with {}; the log is {}", count_of(job.jobs, "job"), log.path()));
  const BinaryStamps before = binaries_in(job.needs.folder);
  const ProcessResult result = log.run(command);
  record(steps, {"build", passed_if(result.ok()), "the log is " + log.path()});
  if (!result.ok()) {
    findings.push_back(log.failure("the project's build", result));
    return result.exit_code > 0 ? result.exit_code : exit_usage;
  }

  const Strings products = products_between(before, binaries_in(job.needs.folder));
  const Verification verification = verify_products(products, job);
  append(findings, verification.findings);
  record(steps, {"verify", passed_if(!has_errors(findings)), verification.summary});
  if (options.install && !has_errors(findings)) {
    append(findings, install_editable(job, products, log));
    record(steps,
           {"install", passed_if(!has_errors(findings)), "editable, in " + job.toolchain.python->prefix});
  }
  return has_errors(findings) ? exit_problem : exit_ok;
}

Outcome build(const Options& options, const Context& context) {
  require_this_machine(options.choice);
  const Selection selection = select_toolchain(options.choice, options.project, context);
  check_usage(options, selection.needs);
  const Diagnosis diagnosis = examine(selection, options.examine, context);
  Findings findings = diagnosis.findings;
  Steps steps = planned_steps({"doctor", "patch", "build", "verify"});
  if (options.install) {
    steps.push_back({.name = "install"});
  }
  record(steps, toolchain_step("doctor", diagnosis));
  if (has_errors(findings)) {
    return steps_outcome(exit_problem, steps, findings, selection.needs.folder, context);
  }
  log::progress("Using " + steps.front().detail);
  record(steps, patch_step(diagnosis, findings));
  const BuildJob job =
      prepare_job(selection.needs, *diagnosis.toolchain, selection.inventory,
                  activated_environment(selection, context), parse_int(options.jobs).value_or(0));
  const int exit_code = build_and_verify(options, job, steps, findings);
  return steps_outcome(exit_code, steps, findings, selection.needs.folder, context);
}

}  // namespace

CommandSpec build_command() {
  const auto options = std::make_shared<Options>();
  std::vector<Flag> flags{
      {"DIR", "", "The project; by default the current folder", &options->project},
      {"--install", "", "Also make an editable install, which touches no other package", &options->install},
      {"-j,--jobs", "N", "Compile N files at once; by default as many as cores and memory allow",
       &options->jobs},
      {"--quick", "", "Skip the proof", &options->examine.quick},
      options->examine.no_patch_flag(),
      options->examine.require_gpu_flag()};
  append(flags, options->choice.flags());
  return {.name = "build",
          .summary = "Choose a toolchain, repair the source, build it, and check the result",
          .examples = {"gpubuild build maskrcnn-benchmark", "gpubuild build --arch 8.6 --install",
                       "gpubuild build some-project -- make GPU=1"},
          .flags = flags,
          .child_command = &options->command,
          .run = [options](const Context& context) { return build(*options, context); }};
}

}  // namespace gpubuild
