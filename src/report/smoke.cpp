#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/lists.h"
#include "platform/console.h"
#include "report/commands.h"
#include "report/findings.h"
#include "report/json.h"
#include "smoke/causes.h"
#include "smoke/runner.h"

namespace gpubuild {
namespace {

using Results = std::span<const smoke::CheckResult>;

constexpr std::size_t failures_named = 4;

std::string painted(Status status, std::string_view text, const Style& style) {
  switch (status) {
    case Status::Passed: return style.good(text);
    case Status::Skipped: return style.caution(text);
    case Status::Failed: break;
  }
  return style.bad(text);
}

// "12 passed, 1 failed: axpy"
std::string group_line(Results results, const Style& style) {
  Strings parts;
  for (const Status status : {Status::Passed, Status::Failed, Status::Skipped}) {
    Strings details;
    std::size_t count = 0;
    for (const smoke::CheckResult& result : results) {
      if (result.status != status) {
        continue;
      }
      ++count;
      if (status == Status::Skipped) {
        add_once(details, result.reason);
      } else if (status == Status::Failed && count <= failures_named + 1) {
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
    const smoke::CheckResult& first = results.front();
    if (every_check) {
      text += fmt::format("  {:<34} {}{}\n", first.name, painted(first.status, name_of(first.status), style),
                          first.reason.empty() ? "" : ": " + printable(first.reason));
      results = results.subspan(1);
    } else {
      const std::size_t count = std::ranges::count(results, first.group(), &smoke::CheckResult::group);
      text += group_line(results.first(count), style);
      results = results.subspan(count);
    }
  }
  return text;
}

std::string rate_text(const smoke::Timing& timing, double rate) {
  return timing.flops > 0 ? fmt::format("{:.1f} TFLOP/s", rate / 1e12)
                          : fmt::format("{:.0f} GB/s", rate / 1e9);
}

std::string timings_text(const std::vector<smoke::Timing>& timings, bool every_timing) {
  std::string table;
  std::string gauges;
  for (const smoke::Timing& timing : timings) {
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

Json index_of(const smoke::DeviceRun& run) {
  return run.gpu ? Json(run.gpu->index) : Json();
}

Json result_json(const smoke::CheckResult& result, const smoke::DeviceRun& run) {
  const bool failed = result.status == Status::Failed;
  Json entry;
  entry["name"] = result.name;
  entry["device"] = index_of(run);
  entry["status"] = name_of(result.status);
  entry["reason"] = result.reason;
  entry["cause"] = failed ? Json(result.cause.str()) : Json();
  entry["layer"] = failed ? Json(smoke::layer_of(result.cause)) : Json();
  entry["seconds"] = result.seconds;
  return entry;
}

Json timing_json(const smoke::Timing& timing, const smoke::DeviceRun& run) {
  Json entry;
  entry["name"] = timing.check;
  entry["device"] = index_of(run);
  entry["size"] = timing.size;
  entry["seconds"] = timing.seconds;
  entry["bytes_per_second"] = timing.bytes > 0 ? Json(timing.rate()) : Json();
  entry["flops_per_second"] = timing.flops > 0 ? Json(timing.rate()) : Json();
  entry["share_of_peak"] = timing.peak > 0 ? Json(timing.rate() / timing.peak) : Json();
  return entry;
}

}  // namespace

std::string smoke_text(const smoke::SmokeReport& report, SmokeDetail detail, const Style& style) {
  std::string text;
  if (!report.toolchain.empty()) {
    text += printable(fmt::format("{}, for {}{}", report.toolchain, describe(report.archs),
                                  report.cached ? " (built earlier)" : "")) +
            "\n\n";
  }
  for (const smoke::DeviceRun& run : report.runs) {
    text += (&run == &report.runs.front() ? "" : "\n") +
            style.bold(run.gpu ? smoke::label_of(*run.gpu) : "No GPU") + "\n";
    text +=
        results_text(run.results, detail.every_check, style) + timings_text(run.timings, detail.every_timing);
  }
  text += findings_text(report.findings, style) + "\n";
  switch (report.verdict) {
    case smoke::SmokeVerdict::Passed: text += style.good("PASSED"); break;
    case smoke::SmokeVerdict::Failed: text += style.bad("FAILED"); break;
    case smoke::SmokeVerdict::NoGpu: text += style.caution("NOT RUN"); break;
  }
  const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  std::string next = error == report.findings.end()
                         ? ""
                         : fmt::format(". Next: follow the fix for {} above.", error->id.str());
  if (report.verdict == smoke::SmokeVerdict::NoGpu) {
    next = ". Next: run it on a machine with a GPU.";
  }
  return text + ": " + summary_of(report) + next + "\n";
}

std::string smoke_document(const smoke::SmokeReport& report, std::string_view host) {
  Json archs = Json::array();
  for (const Arch& arch : report.archs) {
    archs.push_back(arch.str());
  }
  Json devices = Json::array();
  Json results = Json::array();
  Json timings = Json::array();
  for (const smoke::DeviceRun& run : report.runs) {
    if (run.gpu) {
      Json& device = devices.emplace_back();
      device["index"] = run.gpu->index;
      device["name"] = run.gpu->name;
      device["uuid"] = run.gpu->uuid;
    }
    for (const smoke::CheckResult& result : run.results) {
      results.push_back(result_json(result, run));
    }
    for (const smoke::Timing& timing : run.timings) {
      timings.push_back(timing_json(timing, run));
    }
  }
  Json document = new_document(report.verdict == smoke::SmokeVerdict::Passed);
  document["host"] = host;
  document["summary"] = summary_of(report);
  document["built_with"] = report.toolchain.empty() ? Json() : Json(report.toolchain);
  document["archs"] = std::move(archs);
  document["cached"] = report.cached;
  document["devices"] = std::move(devices);
  document["results"] = std::move(results);
  document["timings"] = std::move(timings);
  document["findings"] = findings_json(report.findings);
  return json_text(document);
}

std::string check_list_document(const Strings& checks) {
  Json document = new_document(true);
  document["checks"] = checks;
  return json_text(document);
}

}  // namespace gpubuild
