#pragma once

#include <functional>

#include "doctor/examine.h"

namespace gpubuild {

struct BuildRequest {
  std::string folder = ".";
  int jobs = 0;  // zero for as many as fit
  bool install = false;
  bool plain = false;
  Strings command;  // to run instead of the project's own builds
  Strings options;  // NAME=VALUE
  Choice choice;
  Strings choice_as_typed;
  ExamineOptions examine;
};

// Examines, repairs, builds, verifies and installs. `warn` gets what may end a long compile, before it
// starts.
StepsReport build(const BuildRequest& request, const std::function<void(const Findings&)>& warn,
                  const Host& host);

}  // namespace gpubuild
