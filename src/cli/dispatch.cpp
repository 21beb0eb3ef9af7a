#include "cli/dispatch.h"

#include <algorithm>

#include "base/error.h"
#include "builder/device_code.h"
#include "cli/parser.h"
#include "detect/opencl.h"
#include "launcher/launcher.h"
#include "platform/console.h"
#include "platform/host.h"
#include "platform/log.h"
#include "report/ci.h"
#include "report/findings.h"
#include "smoke/runner.h"

namespace gpubuild {
namespace {

struct CommonOptions {
  bool json = false;
  bool redact = false;
  bool quiet = false;
  bool verbose = false;
  bool no_cache = false;
  std::string color = "auto";

  std::vector<Flag> flags() {
    return {
        {"--json", "", "Print one JSON document", &json},
        {"--redact", "", "Hide user and host names, for a bug report", &redact},
        {"-q,--quiet", "", "Print no progress", &quiet},
        {"-v,--verbose", "", "Show every candidate and every program that is run", &verbose},
        {"--no-cache", "", "Use no earlier result and store none", &no_cache},
        {"--color", "", "When to use colour", &color, {"auto", "always", "never"}},
    };
  }
};

Context context_for(const CommonOptions& options, const Variables& environment) {
  if (options.verbose || options.quiet) {
    log::set_level(options.verbose ? log::Level::Verbose : log::Level::Quiet);
  }
  return {{environment,
           Cache(Cache::default_folder(environment), !options.no_cache, Cache::limit_from(environment))},
          options.json,
          options.redact,
          options.quiet,
          options.verbose,
          Style::choose(options.color, environment, is_terminal(Stream::Out))};
}

// Read from the words themselves, since bad usage stops the parser early.
bool asks_for(const Strings& arguments, std::string_view flag) {
  const auto end = std::ranges::find(arguments, "--");
  return std::find(arguments.begin(), end, flag) != end;
}

// What gpubuild starts itself for: a compiler's launcher, and trials that a driver could hang or crash.
std::optional<int> run_as_child(const Strings& arguments, const Variables& environment) {
  const std::string role = arguments.size() > 1 ? arguments[0] : "";
  if (role == launcher_argument) {
    return launch_compiler({arguments.begin() + 1, arguments.end()}, environment);
  }
  if (role == device_loader_argument) {
    return run_device_loader({arguments.begin() + 1, arguments.end()});
  }
  if (role == opencl_argument) {
    run_opencl_platform(parse_int(arguments[1]).value_or(0));
    return exit_ok;
  }
  return role == smoke::driver_check_argument ? std::optional(smoke::run_driver_check()) : std::nullopt;
}

}  // namespace

int run_command_line(const Strings& arguments) {
  const Variables environment = process_environment();
  const auto shown = [environment, hides = asks_for(arguments, "--redact")](std::string_view text) {
    return hides ? redact(text, environment, host_name()) : std::string(text);
  };
  log::set_filter(shown);
  try {
    if (const std::optional<int> exit_code = run_as_child(arguments, environment)) {
      return *exit_code;
    }
    CommonOptions options;
    const std::vector<CommandSpec> commands{
        doctor_command(), detect_command(), env_command(),   run_command(),     patch_command(),
        smoke_command(),  setup_command(),  build_command(), explain_command(), fix_command()};
    const Parsed parsed = parse_command_line(arguments, commands, options.flags());
    if (parsed.command == nullptr) {
      const bool as_table = asks_for(arguments, "--json") && !asks_for(arguments, "--version");
      print(Stream::Out, as_table ? command_table_document(commands, options.flags()) : parsed.text);
      return exit_ok;
    }
    const Context context = context_for(options, environment);
    const Outcome outcome = parsed.command->run(context);
    if (outcome.findings) {
      const std::string text = context.json ? findings_text(*outcome.findings, {}) : outcome.output;
      report_to_github(
          {parsed.command->name, outcome.exit_code == exit_ok, text, *outcome.findings, outcome.project},
          environment, shown);
    }
    (outcome.is_script ? print_exactly : print)(Stream::Out, shown(outcome.output));
    return outcome.exit_code;
  } catch (const std::exception& error) {
    log::error(std::string("gpubuild: ") + error.what());
    if (asks_for(arguments, "--json")) {
      try {
        print(Stream::Out, shown(failure_document(error.what())));
      } catch (const Error& unwritable) {
        log::detail(unwritable.what());
      }
    }
    return exit_usage;
  }
}

}  // namespace gpubuild
