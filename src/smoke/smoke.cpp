#include "smoke/smoke.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "platform/host.h"
#include "smoke/causes.h"
#include "smoke/health.h"
#include "smoke/programs.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {
namespace {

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
    run.results.push_back({.name = check, .status = Status::Skipped, .reason = reason});
  }
}

void fail_group(const Group& group, const Failure& failure, DeviceRun& run) {
  for (const std::string& check : group.checks) {
    run.results.push_back(
        {.name = check, .status = Status::Failed, .reason = failure.reason, .cause = failure.cause});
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
                               .message = "none of the chosen checks could be built",
                               .evidence = report.runs.front().results.front().reason,
                               .fix = "remove what the reason names, or choose other checks"});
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
                      .arguments = {driver_check_argument},
                      .environment = environment_for(*run.gpu, environment)};
      run_checks(command, {driver_check_name}, options.hang_limit, run);
    }
  });
  report.findings.push_back({.id = "suite-not-built",
                             .message = "the suite was not built, since there is no working toolchain",
                             .fix = "run `gpubuild doctor` to see what is missing"});
}

constexpr std::size_t checks_in_evidence = 6;

// The same code gave the right answer on a card of the same kind, so the compiler is not at fault.
void blame_cards_that_differ(std::vector<DeviceRun>& runs) {
  for (DeviceRun& run : runs) {
    for (CheckResult& result : run.results) {
      const auto twin = std::ranges::find_if(runs, [&](const DeviceRun& other) {
        return (result.cause == "wrong-result" || result.cause == "kernel-fault") && other.gpu && run.gpu &&
               other.gpu->name == run.gpu->name &&
               std::ranges::any_of(other.results, [&](const CheckResult& r) {
                 return r.name == result.name && r.status == Status::Passed;
               });
      });
      if (twin != runs.end()) {
        result.cause = "gpu-faulty";
        result.reason += fmt::format("; it passes on GPU {}", twin->gpu->index);
      }
    }
  }
}

// One line for each distinct reason, with the first check that gave it.
std::string evidence_of(const std::vector<const CheckResult*>& failures) {
  Strings reasons;
  Strings lines;
  for (const CheckResult* failure : failures) {
    if (!std::ranges::contains(reasons, failure->reason) && lines.size() < checks_in_evidence) {
      reasons.push_back(failure->reason);
      lines.push_back(failure->name + ": " + failure->reason);
    }
  }
  if (failures.size() > lines.size()) {
    lines.push_back(fmt::format("and {} more", failures.size() - lines.size()));
  }
  return join(lines, "\n");
}

Findings findings_of(const DeviceRun& run, const Archs& archs) {
  std::map<FindingId, std::vector<const CheckResult*>> by_cause;
  for (const CheckResult& result : run.results) {
    if (result.status == Status::Failed) {
      by_cause[result.cause].push_back(&result);
    }
  }
  Findings findings;
  for (const auto& [cause, failures] : by_cause) {
    const std::string checks =
        failures.size() == 1 ? failures.front()->name : count_of(failures.size(), "check");
    const std::string built =
        cause == "no-kernel-image" ? "\nthe suite was built for " + describe(archs) : "";
    findings.push_back(finding_for(cause, checks + " failed" + (run.gpu ? " on " + label_of(*run.gpu) : ""),
                                   evidence_of(failures) + built));
  }
  if (run.gpu && findings.empty() && run.count(Status::Passed) == 0) {
    findings.push_back(
        {.id = "suite-not-run",
         .message = "every check was skipped on " + label_of(*run.gpu),
         .evidence = run.results.empty() ? "" : run.results[0].name + ": " + run.results[0].reason,
         .fix = "remove what the reason names, or choose other checks"});
  }
  return findings;
}

// Sets the verdict from the runs and adds one finding for each cause of failure on each GPU.
void judge(SmokeReport& report) {
  blame_cards_that_differ(report.runs);
  for (const DeviceRun& run : report.runs) {
    append(report.findings, findings_of(run, report.archs));
  }
  const bool ran = std::ranges::any_of(report.runs, [](const DeviceRun& run) { return run.gpu.has_value(); });
  if (has_errors(report.findings)) {
    report.verdict = SmokeVerdict::Failed;
  } else {
    report.verdict = ran ? SmokeVerdict::Passed : SmokeVerdict::NoGpu;
  }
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
  if (inventory.driver && !inventory.driver->problem.empty() && inventory.driver->is_loaded) {
    report.findings.push_back(
        finding_for("driver-not-working", "the GPUs could not be listed", inventory.driver->problem));
  }
  judge(report);
  return report;
}

std::string summary_of(const SmokeReport& report) {
  if (report.verdict == SmokeVerdict::NoGpu) {
    return fmt::format("built for {}, but no GPU is visible to run it on", describe(report.archs));
  }
  Strings counts;
  for (const Status status : {Status::Failed, Status::Passed, Status::Skipped}) {
    std::size_t count = 0;
    for (const DeviceRun& run : report.runs) {
      count += run.count(status);
    }
    if (count > 0 || status == Status::Passed) {
      counts.push_back(fmt::format("{} {}", count, name_of(status)));
    }
  }
  const std::size_t gpus =
      std::ranges::count_if(report.runs, [](const DeviceRun& run) { return run.gpu.has_value(); });
  return (report.toolchain.empty() ? "the suite was not built; " : "") + join(counts, ", ") +
         (gpus > 0 ? " on " + count_of(gpus, "GPU") : ", with no GPU");
}

}  // namespace gpubuild::smoke
