#include "report/json.h"
#include "report/smoke_report.h"
#include "smoke/causes.h"

namespace gpubuild {
namespace {

Json index_of(const DeviceRun& run) {
  return run.gpu ? Json(run.gpu->index) : Json();
}

Json result_json(const CheckResult& result, const DeviceRun& run) {
  const bool failed = result.status == CheckStatus::Failed;
  Json entry;
  entry["name"] = result.name;
  entry["device"] = index_of(run);
  entry["status"] = name_of(result.status);
  entry["reason"] = result.reason;
  entry["cause"] = failed ? Json(result.cause) : Json();
  entry["layer"] = failed ? Json(cause_named(result.cause).layer) : Json();
  entry["seconds"] = result.seconds;
  return entry;
}

Json timing_json(const Timing& timing, const DeviceRun& run) {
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

std::string smoke_document(const SmokeReport& report, std::string_view host) {
  Json archs = Json::array();
  for (const Arch& arch : report.archs) {
    archs.push_back(arch.str());
  }
  Json devices = Json::array();
  Json results = Json::array();
  Json timings = Json::array();
  for (const DeviceRun& run : report.runs) {
    if (run.gpu) {
      Json& device = devices.emplace_back();
      device["index"] = run.gpu->index;
      device["name"] = run.gpu->name;
      device["uuid"] = run.gpu->uuid;
    }
    for (const CheckResult& result : run.results) {
      results.push_back(result_json(result, run));
    }
    for (const Timing& timing : run.timings) {
      timings.push_back(timing_json(timing, run));
    }
  }
  Json document = new_document(report.verdict == SmokeVerdict::Passed);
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
