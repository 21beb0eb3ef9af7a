#pragma once

#include "doctor/examine.h"
#include "platform/console.h"

namespace gpubuild {

struct SetupOptions {
  std::string folder;
  bool no_smoke = false;
  Choice choice;
  ExamineOptions examine{.quick = true};  // the suite proves more
};

// The CI step. Azure's agent gets its commands on `for_agent`.
StepsReport set_up(const SetupOptions& options, Stream for_agent, const Host& host);

}  // namespace gpubuild
