#include "smoke/smoke.h"

#include "base/error.h"
#include "base/lists.h"
#include "cli/commands.h"
#include "cli/selection.h"
#include "platform/host.h"
#include "platform/writing.h"
#include "report/redaction.h"
#include "report/smoke_report.h"
#include "smoke/driver_check.h"
#include "smoke/suite.h"

namespace gpubuild {
namespace {

struct SmokeArguments {
  ChoiceOptions choice;
  SmokeOptions options;
  bool list = false;
  std::string junit;
  std::string timeout;
};

Strings split_at_commas(const Strings& lists, const std::string& flag) {
  Strings entries;
  for (const std::string& list : lists) {
    const std::vector<std::string_view> parts = split(list, ", ");
    if (parts.empty()) {
      throw Error(flag + ": the value is empty");
    }
    entries.insert(entries.end(), parts.begin(), parts.end());
  }
  return entries;
}

SmokeOptions options_from(const SmokeArguments& arguments) {
  SmokeOptions options = arguments.options;
  options.filters = split_at_commas(options.filters, "--filter");
  options.devices = split_at_commas(options.devices, "--device");
  options.every_arch = !arguments.choice.arch.empty();
  if (!arguments.timeout.empty()) {
    constexpr int a_day = 24 * 60 * 60;
    const int seconds = parse_int(arguments.timeout).value_or(0);
    if (seconds < 1 || seconds > a_day) {
      throw Error("--timeout takes a whole number of seconds, from 1 to 86400, not '" + arguments.timeout +
                  "'");
    }
    options.hang_limit = std::chrono::seconds(seconds);
  }
  return options;
}

Outcome list_checks(const SmokeOptions& options, const Context& context) {
  Suite suite = load_suite(options.suite_folder);
  keep_matching(suite, options.filters);
  Strings checks;
  for (const Group& group : suite.groups) {
    append(checks, group.checks);
  }
  return {.output = context.json ? check_list_document(checks) : join(checks, "\n") + "\n"};
}

int exit_code_for(SmokeVerdict verdict) {
  switch (verdict) {
    case SmokeVerdict::Passed: return exit_ok;
    case SmokeVerdict::NoGpu: return exit_no_gpu;
    case SmokeVerdict::Failed: break;
  }
  return exit_problem;
}

Outcome smoke(const SmokeArguments& arguments, const Context& context) {
  if (context.environment.has(driver_check_variable) &&
      arguments.options.filters == Strings{driver_check_name}) {
    return {.exit_code = run_driver_check()};
  }
  const SmokeOptions options = options_from(arguments);
  if (arguments.list) {
    return list_checks(options, context);
  }
  require_this_machine(arguments.choice);
  if (!arguments.junit.empty()) {
    write_file(arguments.junit, "");  // a bad path fails now, and an earlier pass cannot outlive a broken run
  }
  const Selection selection = select_toolchain(arguments.choice, "", context);
  const std::optional<Toolchain>& toolchain = selection.resolution.toolchain;
  SmokeReport report = run_smoke(toolchain, selection.inventory, activated_environment(selection, context),
                                 context.cache, options);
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
  SmokeOptions& options = arguments->options;
  CommandSpec command{
      .name = "smoke",
      .summary = "Build the kernel suite with the chosen toolchain and run it on every visible GPU",
      .examples = {"gpubuild smoke", "gpubuild smoke --full --junit smoke.xml",
                   "gpubuild smoke --bench --filter gemm,roi"},
      .flags =
          {
              {"--list", "", "Print the checks' names and build nothing", &arguments->list},
              {"--filter", "TEXT",
               "Only the checks whose names contain this; a list with commas, or repeated", &options.filters},
              {"--device", "GPU",
               "Only this GPU, by nvidia-smi's index or UUID; a list with commas, or repeated",
               &options.devices},
              {"--full", "", "Also index past 2^31 elements, and try cuBLAS, cuRAND and cuDNN",
               &options.full},
              {"--bench", "", "Time the kernels, at small, odd and large sizes", &options.bench},
              {"--junit", "FILE", "Also write the results as JUnit XML", &arguments->junit},
              {"--suite", "DIR", "Add the sources in DIR; each replaces the bundled one of the same name",
               &options.suite_folder},
              {"--timeout", "SECONDS", "How long a check may be silent before it counts as hung (30)",
               &arguments->timeout},
          },
      .run = [arguments](const Context& context) { return smoke(*arguments, context); }};
  append(command.flags, arguments->choice.flags());
  return command;
}

}  // namespace gpubuild
