#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/lists.h"
#include "platform/console.h"
#include "report/findings_text.h"
#include "report/smoke_report.h"
#include "smoke/runner.h"

namespace gpubuild {
namespace {

using Results = std::span<const CheckResult>;

constexpr std::size_t failures_named = 4;

std::string painted(CheckStatus status, std::string_view text, const Style& style) {
  switch (status) {
    case CheckStatus::Passed: return style.good(text);
    case CheckStatus::Skipped: return style.caution(text);
    case CheckStatus::Failed: break;
  }
  return style.bad(text);
}

// "12 passed, 1 failed: axpy"
std::string group_line(Results results, const Style& style) {
  Strings parts;
  for (const CheckStatus status : {CheckStatus::Passed, CheckStatus::Failed, CheckStatus::Skipped}) {
    Strings details;
    std::size_t count = 0;
    for (const CheckResult& result : results) {
      if (result.status != status) {
        continue;
      }
      ++count;
      if (status == CheckStatus::Skipped) {
        add_once(details, result.reason);
      } else if (status == CheckStatus::Failed && count <= failures_named + 1) {
        details.emplace_back(count <= failures_named ? after(result.name, ".") : "...");
      }
    }
    if (count > 0) {
      parts.push_back(painted(status, fmt::format("{} {}", count, name_of(status)), style) +
                      (details.empty() ? "" : " (" + printable(join(details, ", ")) + ")"));
    }
  }
  return fmt::format("  {:<12} {}\n", results.front().group(), join(parts, ", "));
}

std::string results_text(Results results, bool every_check, const Style& style) {
  std::string text;
  while (!results.empty()) {
    const CheckResult& first = results.front();
    if (every_check) {
      text += fmt::format("  {:<34} {}{}\n", first.name, painted(first.status, name_of(first.status), style),
                          first.reason.empty() ? "" : ": " + printable(first.reason));
      results = results.subspan(1);
    } else {
      const std::size_t count = std::ranges::count(results, first.group(), &CheckResult::group);
      text += group_line(results.first(count), style);
      results = results.subspan(count);
    }
  }
  return text;
}

std::string rate_text(const Timing& timing, double rate) {
  return timing.flops > 0 ? fmt::format("{:.1f} TFLOP/s", rate / 1e12)
                          : fmt::format("{:.0f} GB/s", rate / 1e9);
}

std::string timings_text(const std::vector<Timing>& timings, bool every_timing) {
  std::string table;
  std::string gauges;
  for (const Timing& timing : timings) {
    if (every_timing) {
      table += fmt::format("  {:<34} {:>10.1f} us {:>13}  {}\n", timing.check, timing.seconds * 1e6,
                           timing.rate() > 0 ? rate_text(timing, timing.rate()) : "", printable(timing.size));
    }
    if (timing.peak > 0) {
      gauges += fmt::format("  {:<12} {}, {:.0f}% of the card's {}\n",
                            timing.flops > 0 ? "Arithmetic" : "Memory", rate_text(timing, timing.rate()),
                            100 * timing.rate() / timing.peak, rate_text(timing, timing.peak));
    }
  }
  return (table.empty() ? "" : "\n" + table) + (gauges.empty() ? "" : "\n" + gauges);
}

}  // namespace

std::string smoke_text(const SmokeReport& report, SmokeDetail detail, const Style& style) {
  std::string text;
  if (!report.toolchain.empty()) {
    text += printable(fmt::format("{}, for {}{}", report.toolchain, describe(report.archs),
                                  report.cached ? " (built earlier)" : "")) +
            "\n\n";
  }
  for (const DeviceRun& run : report.runs) {
    text += (&run == &report.runs.front() ? "" : "\n") + style.bold(run.gpu ? label_of(*run.gpu) : "No GPU") +
            "\n";
    text +=
        results_text(run.results, detail.every_check, style) + timings_text(run.timings, detail.every_timing);
  }
  text += findings_text(report.findings, style) + "\n";
  switch (report.verdict) {
    case SmokeVerdict::Passed: text += style.good("PASSED"); break;
    case SmokeVerdict::Failed: text += style.bad("FAILED"); break;
    case SmokeVerdict::NoGpu: text += style.caution("NOT RUN"); break;
  }
  return text + ": " + summary_of(report) + "\n";
}

}  // namespace gpubuild
