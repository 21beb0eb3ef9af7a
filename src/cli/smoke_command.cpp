#include "base/lists.h"
#include "cli/command.h"
#include "platform/host.h"
#include "platform/writing.h"
#include "report/ci.h"
#include "report/commands.h"
#include "smoke/smoke.h"
#include "smoke/suite.h"

namespace gpubuild {
namespace {

struct SmokeArguments {
  Choice choice;
  smoke::SmokeOptions options;
  bool list = false;
  std::string junit;
  int timeout = 30;
};

Outcome list_checks(const smoke::SmokeOptions& options, const Context& context) {
  smoke::Suite suite = smoke::load_suite(options.suite_folder);
  keep_matching(suite, options.filters);
  Strings checks;
  for (const smoke::Group& group : suite.groups) {
    append(checks, group.checks);
  }
  return {.output = context.json ? check_list_document(checks) : join(checks, "\n") + "\n"};
}

int exit_code_for(smoke::SmokeVerdict verdict) {
  switch (verdict) {
    case smoke::SmokeVerdict::Passed: return exit_ok;
    case smoke::SmokeVerdict::NoGpu: return exit_no_gpu;
    case smoke::SmokeVerdict::Failed: break;
  }
  return exit_problem;
}

Outcome run(const SmokeArguments& arguments, const Context& context) {
  smoke::SmokeOptions options = arguments.options;
  options.every_arch = !arguments.choice.arch.empty();
  options.hang_limit = std::chrono::seconds(arguments.timeout);
  if (arguments.list) {
    return list_checks(options, context);
  }
  if (!arguments.junit.empty()) {
    write_file(arguments.junit, "");  // a bad path fails now, and an earlier pass cannot outlive a broken run
  }
  const Selection selection = select_toolchain(arguments.choice, "", context);
  const std::optional<Toolchain>& toolchain = selection.resolution.toolchain;
  smoke::SmokeReport report = smoke::run_smoke(
      toolchain, selection.inventory, activated_environment(selection, context), context.cache, options);
  if (!toolchain) {
    report.findings.insert(report.findings.begin(), selection.resolution.findings.begin(),
                           selection.resolution.findings.end());
  }
  const std::string host = host_name();
  if (!arguments.junit.empty()) {
    const std::string xml = smoke_junit(report, host);
    write_file(arguments.junit, context.redact ? redact(xml, context.environment, host) : xml);
  }
  const SmokeDetail detail{.every_check = context.verbose, .every_timing = options.bench};
  return {.exit_code = exit_code_for(report.verdict),
          .output = context.json ? smoke_document(report, host) : smoke_text(report, detail, context.style),
          .findings = report.findings};
}

}  // namespace

CommandSpec smoke_command() {
  const auto arguments = std::make_shared<SmokeArguments>();
  arguments->choice.torch_is_optional = true;
  smoke::SmokeOptions& options = arguments->options;
  CommandSpec command{
      .name = "smoke",
      .summary = "Build the kernel suite with the chosen toolchain and run it on every visible GPU",
      .examples = {"gpubuild smoke", "gpubuild smoke --full --junit smoke.xml",
                   "gpubuild smoke --bench --filter gemm,roi"},
      .flags =
          {
              {"--list", "", "Print the checks' names and build nothing", &arguments->list},
              {"--filter", "TEXT",
               "Only the checks whose names contain this; a list with commas, or repeated",
               Flag::List{&options.filters}},
              {"--device", "GPU",
               "Only this GPU, by nvidia-smi's index or UUID; a list with commas, or repeated",
               Flag::List{&options.devices}},
              {"--full", "", "Also index past 2^31 elements, and try cuBLAS, cuRAND and cuDNN",
               &options.full},
              {"--bench", "", "Time the kernels, at small, odd and large sizes", &options.bench},
              {"--junit", "FILE", "Also write the results as JUnit XML", &arguments->junit},
              {"--suite", "DIR", "Add the sources in DIR; each replaces the bundled one of the same name",
               &options.suite_folder},
              {"--timeout", "SECONDS", "How long a check may be silent before it counts as hung (30)",
               Flag::Count{&arguments->timeout, 24 * 60 * 60}},
          },
      .run = [arguments](const Context& context) { return run(*arguments, context); }};
  command.flags = with_choice(command.flags, arguments->choice, Machines::This);
  return command;
}

}  // namespace gpubuild
