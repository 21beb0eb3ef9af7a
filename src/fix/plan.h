#pragma once

#include <string>
#include <vector>

#include "base/finding.h"
#include "report/steps.h"
#include "resolve/resolve.h"

namespace gpubuild {

// One command, as it is both shown and run.
struct Action {
  std::string name;  // of its step
  std::string goal;
  Strings command;
  std::string new_toolchain;  // the folder that it fills, if it installs one
};

struct Plan {
  std::vector<Action> actions;
  Findings left;  // the errors that will remain, each with what the user has to do
};

// Only reads.
Plan make_plan(const Inventory& inventory, const Needs& needs, const Pins& pins,
               const Variables& environment);

// Adds a finding if it fails.
Step carry_out(const Action& action, const Variables& environment, Findings& findings);

}  // namespace gpubuild
