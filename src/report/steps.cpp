#include "report/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "platform/console.h"

namespace gpubuild {

std::string_view name_of(StepStatus status) {
  switch (status) {
    case StepStatus::Passed: return "passed";
    case StepStatus::Failed: return "failed";
    case StepStatus::Skipped: break;
  }
  return "skipped";
}

Steps planned_steps(const Strings& names) {
  Steps steps;
  for (const std::string& name : names) {
    steps.push_back({.name = name});
  }
  return steps;
}

void record(Steps& steps, const Step& outcome) {
  *std::ranges::find(steps, outcome.name, &Step::name) = outcome;
}

std::string steps_text(const Steps& steps, const Style& style) {
  std::string text;
  for (const Step& step : steps) {
    const std::string status = fmt::format("{:<7}", name_of(step.status));
    const std::string not_passed =
        step.status == StepStatus::Failed ? style.bad(status) : style.caution(status);
    text += fmt::format("{} {}  {}\n", style.bold(fmt::format("{:<8}", step.name)),
                        step.status == StepStatus::Passed ? style.good(status) : not_passed,
                        printable(step.detail));
  }
  return text;
}

}  // namespace gpubuild
