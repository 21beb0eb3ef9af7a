#include "smoke/judgement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/lists.h"
#include "smoke/causes.h"
#include "smoke/runner.h"

namespace gpubuild {
namespace {

constexpr std::size_t checks_in_evidence = 6;

// The same code gave the right answer on a card of the same kind, so the compiler is not at fault.
void blame_cards_that_differ(std::vector<DeviceRun>& runs) {
  for (DeviceRun& run : runs) {
    for (CheckResult& result : run.results) {
      const auto twin = std::ranges::find_if(runs, [&](const DeviceRun& other) {
        return (result.cause == "wrong-result" || result.cause == "kernel-fault") && other.gpu && run.gpu &&
               other.gpu->name == run.gpu->name &&
               std::ranges::any_of(other.results, [&](const CheckResult& r) {
                 return r.name == result.name && r.status == CheckStatus::Passed;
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
  std::map<std::string, std::vector<const CheckResult*>> by_cause;
  for (const CheckResult& result : run.results) {
    if (result.status == CheckStatus::Failed) {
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
  if (run.gpu && findings.empty() && run.count(CheckStatus::Passed) == 0) {
    findings.push_back(
        {.id = "suite-not-run",
         .message = "Every check was skipped on " + label_of(*run.gpu),
         .evidence = run.results.empty() ? "" : run.results[0].name + ": " + run.results[0].reason,
         .fix = "Remove what the reason names, or choose other checks."});
  }
  return findings;
}

}  // namespace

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

std::string summary_of(const SmokeReport& report) {
  if (report.verdict == SmokeVerdict::NoGpu) {
    return fmt::format("built for {}, but no GPU is visible to run it on", describe(report.archs));
  }
  Strings counts;
  for (const CheckStatus status : {CheckStatus::Failed, CheckStatus::Passed, CheckStatus::Skipped}) {
    std::size_t count = 0;
    for (const DeviceRun& run : report.runs) {
      count += run.count(status);
    }
    if (count > 0 || status == CheckStatus::Passed) {
      counts.push_back(fmt::format("{} {}", count, name_of(status)));
    }
  }
  const std::size_t gpus =
      std::ranges::count_if(report.runs, [](const DeviceRun& run) { return run.gpu.has_value(); });
  return (report.toolchain.empty() ? "the suite was not built; " : "") + join(counts, ", ") +
         (gpus > 0 ? " on " + count_of(gpus, "GPU") : ", with no GPU");
}

}  // namespace gpubuild
