#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/style.h"

namespace gpubuild {

enum class StepStatus { Passed, Failed, Skipped };

struct Step {
  std::string name;
  StepStatus status = StepStatus::Skipped;
  std::string detail = "not run";
};

using Steps = std::vector<Step>;

std::string_view name_of(StepStatus status);
constexpr StepStatus passed_if(bool ok) {
  return ok ? StepStatus::Passed : StepStatus::Failed;
}
// Every step starts as skipped, so one that is never reached is shown as not run.
Steps planned_steps(const Strings& names);
void record(Steps& steps, const Step& outcome);
std::string steps_text(const Steps& steps, const Style& style);

}  // namespace gpubuild
