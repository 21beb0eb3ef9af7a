#pragma once

#include <functional>
#include <optional>

#include "doctor/examine.h"
#include "fix/plan.h"

namespace gpubuild::fix {

struct Options {
  std::string folder;
  Choice choice;
  ExamineOptions examine;
};

enum class Answer { Yes, No, NobodyToAsk };

struct Report : StepsReport {
  std::vector<Action> actions;   // every one that was planned
  std::optional<Plan> declined;  // the plan that was not run
  bool was_asked = false;
  // Otherwise, the machine afterwards.
  Selection selection;
  Diagnosis diagnosis;
};

// Plans, asks and installs until nothing is left to install, and then examines the machine.
Report run(const Options& options, const std::function<Answer(const Plan&)>& ask, const Host& host);

}  // namespace gpubuild::fix
