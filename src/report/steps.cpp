#include <fmt/format.h>

#include <algorithm>

#include "platform/console.h"
#include "report/commands.h"
#include "report/findings.h"
#include "report/json.h"

namespace gpubuild {
namespace {

std::string last_line(const StepsReport& report, const Style& style) {
  const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  if (error == report.findings.end()) {
    return style.good("Done.") + (report.next.empty() ? "" : " Next: " + printable(report.next));
  }
  const auto failed = std::ranges::find(report.steps, Status::Failed, &Step::status);
  return fmt::format(
      "{} Next: follow the fix for {} above.",
      style.bad(failed == report.steps.end() ? "Failed." : "The " + failed->name + " step failed."),
      error->id.str());
}

}  // namespace

std::string steps_text(const std::vector<Step>& steps, const Style& style) {
  std::string text;
  for (const Step& step : steps) {
    const std::string status = fmt::format("{:<7}", name_of(step.status));
    const std::string not_passed = step.status == Status::Failed ? style.bad(status) : style.caution(status);
    text +=
        fmt::format("{} {}  {}\n", style.bold(fmt::format("{:<8}", step.name)),
                    step.status == Status::Passed ? style.good(status) : not_passed, printable(step.detail));
  }
  return text;
}

std::string steps_text(const StepsReport& report, bool verbose, const Style& style) {
  Findings shown = report.findings;
  std::erase_if(shown, [&](const Finding& finding) { return finding.is_handled && !verbose; });
  return fmt::format("{}{}\n{}\n", steps_text(report.steps, style), findings_text(shown, style),
                     last_line(report, style));
}

Json steps_json(const StepsReport& report) {
  Json document = new_document(!has_errors(report.findings));
  document["steps"] = Json::array();
  for (const Step& step : report.steps) {
    document["steps"].push_back(
        {{"name", step.name}, {"status", name_of(step.status)}, {"detail", step.detail}});
  }
  document["findings"] = findings_json(report.findings);
  return document;
}

std::string steps_document(const StepsReport& report) {
  return json_text(steps_json(report));
}

}  // namespace gpubuild
