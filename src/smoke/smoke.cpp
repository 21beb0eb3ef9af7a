#include "smoke/smoke.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "platform/host.h"
#include "smoke/driver_check.h"
#include "smoke/health.h"
#include "smoke/judgement.h"
#include "smoke/programs.h"
#include "smoke/runner.h"

namespace gpubuild {
namespace {

// The library without its kernel module, as in an image that runs on a machine with no GPU.
constexpr std::string_view no_driver_loaded = "NVML error 9";

std::vector<Gpu> chosen_gpus(const Inventory& inventory, const Strings& devices) {
  std::vector<Gpu> gpus = inventory.visible_gpus();
  const auto names = [](const std::string& device, const Gpu& gpu) {
    return device == std::to_string(gpu.index) ||
           (device.starts_with("GPU-") && gpu.uuid.starts_with(device));
  };
  for (const std::string& device : devices) {
    if (std::ranges::none_of(gpus, [&](const Gpu& gpu) { return names(device, gpu); })) {
      Strings labels;
      std::ranges::transform(gpus, std::back_inserter(labels), label_of);
      throw Error(fmt::format("--device {} is not among the visible GPUs: {}", device,
                              gpus.empty() ? "there are none" : join(labels, ", ")));
    }
  }
  std::erase_if(gpus, [&](const Gpu& gpu) {
    return !devices.empty() &&
           std::ranges::none_of(devices, [&](const std::string& d) { return names(d, gpu); });
  });
  return gpus;
}

// One for each GPU; with none, one that holds what the build alone showed.
std::vector<DeviceRun> empty_runs(const std::vector<Gpu>& gpus) {
  std::vector<DeviceRun> runs(std::max<std::size_t>(gpus.size(), 1));
  for (auto [run, gpu] : std::views::zip(runs, gpus)) {
    run.gpu = gpu;
  }
  return runs;
}

void skip_group(const Group& group, const std::string& reason, DeviceRun& run) {
  for (const std::string& check : group.checks) {
    run.results.push_back({.name = check, .status = CheckStatus::Skipped, .reason = reason});
  }
}

void fail_group(const Group& group, const Failure& failure, DeviceRun& run) {
  for (const std::string& check : group.checks) {
    run.results.push_back(
        {.name = check, .status = CheckStatus::Failed, .reason = failure.reason, .cause = failure.cause});
  }
}

bool runs_only_through_ptx(const Archs& archs, const Gpu& gpu) {
  return std::ranges::none_of(archs, [&](const Arch& arch) { return arch.runs_natively_on(gpu.sm); }) &&
         std::ranges::any_of(archs, [&](const Arch& arch) { return arch.runs_on(gpu.sm); });
}

Command command_for(const Program& program, const Gpu& gpu, const Variables& environment,
                    const SmokeOptions& options) {
  Command command{.program = program.path, .environment = environment_for(gpu, environment)};
  if (options.bench) {
    command.arguments.emplace_back("--bench");
  }
  if (options.full) {
    command.arguments.emplace_back("--full");
  }
  // After the user's own folders, so that the library is the one their programs would load.
  if (environment.os() == Os::Linux && !program.library_folders.empty()) {
    Strings folders = environment.list("LD_LIBRARY_PATH");
    append(folders, program.library_folders);
    command.environment.set("LD_LIBRARY_PATH", join(folders, ":"));
  }
  return command;
}

// Returns the warnings about the card's health.
Findings run_programs(const SuiteBuild& build, const Archs& archs, const Variables& environment,
                      const SmokeOptions& options, DeviceRun& run) {
  std::vector<Reading> readings;
  const auto read_gauge = [&](const Timing& timing) {
    if (timing.peak > 0) {
      readings.push_back({timing, read_card(*run.gpu)});
    }
  };
  for (const Program& program : build.programs) {
    Strings checks;
    for (const Group* group : program.groups) {
      if (!run.gpu) {
        skip_group(*group, "built, but there is no GPU to run it on", run);
      } else if (group->code == Group::Code::NativeOnly && runs_only_through_ptx(archs, *run.gpu)) {
        skip_group(*group, "this GPU runs the build for " + describe(archs) + " through PTX", run);
      } else {
        append(checks, group->checks);
      }
    }
    if (!checks.empty()) {
      run_checks(command_for(program, *run.gpu, environment, options), checks, options.hang_limit, run,
                 read_gauge);
    }
  }
  return run.gpu ? health_findings(*run.gpu, readings) : Findings();
}

void build_and_run(const Suite& suite, const BuildTarget& target, const Variables& environment,
                   const Cache& cache, const SmokeOptions& options, SmokeReport& report) {
  std::vector<const Group*> groups;
  for (const Group& group : suite.groups) {
    const std::string obstacle =
        group.full_only && !options.full ? "runs with --full" : obstacle_to(group, target);
    if (obstacle.empty()) {
      groups.push_back(&group);
    } else {
      std::ranges::for_each(report.runs, [&](DeviceRun& run) { skip_group(group, obstacle, run); });
    }
  }
  if (groups.empty() && !report.runs.front().gpu) {
    report.findings.push_back({.id = "suite-not-built",
                               .message = "None of the chosen checks could be built",
                               .evidence = report.runs.front().results.front().reason,
                               .fix = "Remove what the reason names, or choose other checks."});
  }
  Builder builder(target.toolchain, environment, cache, suite.sources);
  const SuiteBuild build = build_groups(builder, suite, groups, target);
  report.cached = build.cached;

  std::vector<Findings> warnings(report.runs.size());
  parallel_for(report.runs.size(), report.runs.size(), [&](std::size_t i) {
    for (const Group* group : groups) {
      if (const auto failure = build.failures.find(group->name); failure != build.failures.end()) {
        fail_group(*group, failure->second, report.runs[i]);
      }
    }
    warnings[i] = run_programs(build, target.archs, environment, options, report.runs[i]);
  });
  std::ranges::for_each(warnings, [&](const Findings& more) { append(report.findings, more); });
}

void run_without_toolkit(const Suite& suite, const Variables& environment, const SmokeOptions& options,
                         SmokeReport& report) {
  parallel_for(report.runs.size(), report.runs.size(), [&](std::size_t i) {
    DeviceRun& run = report.runs[i];
    for (const Group& group : suite.groups) {
      skip_group(group, "the suite was not built", run);
    }
    if (run.gpu) {
      // In a child, so that a driver that hangs can be left behind.
      Command command{.program = own_program_path(),
                      .arguments = {"smoke", "--filter"},
                      .environment = environment_for(*run.gpu, environment)};
      command.environment.set(driver_check_variable, "1");
      run_checks(command, {driver_check_name}, options.hang_limit, run);
    }
  });
  report.findings.push_back({.id = "suite-not-built",
                             .message = "The suite was not built, since there is no working toolchain",
                             .fix = "Run 'gpubuild doctor' to see what is missing."});
}

}  // namespace

SmokeReport run_smoke(const std::optional<Toolchain>& toolchain, const Inventory& inventory,
                      const Variables& environment, const Cache& cache, const SmokeOptions& options) {
  Suite suite = load_suite(options.suite_folder);
  keep_matching(suite, options.filters);
  const std::vector<Gpu> gpus = chosen_gpus(inventory, options.devices);
  SmokeReport report{.runs = empty_runs(gpus)};
  if (toolchain) {
    report.toolchain = describe(toolchain->cuda) + " and " + describe(toolchain->host);
    report.archs = options.every_arch ? toolchain->archs : archs_for(toolchain->archs, gpus);
    build_and_run(suite, {*toolchain, inventory, report.archs}, environment, cache, options, report);
  } else {
    run_without_toolkit(suite, environment, options, report);
  }
  for (DeviceRun& run : report.runs) {
    std::ranges::stable_sort(run.results, {}, &CheckResult::group);
  }
  if (inventory.driver && !inventory.driver->problem.empty() &&
      !inventory.driver->problem.ends_with(no_driver_loaded)) {
    report.findings.push_back(
        finding_for("driver-unusable", "The GPUs could not be listed", inventory.driver->problem));
  }
  judge(report);
  return report;
}

}  // namespace gpubuild
