#pragma once

#include <string>
#include <vector>

#include "model/finding.h"
#include "resolve/resolve.h"

namespace gpubuild::fix {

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
Plan make_plan(const Inventory& inventory, const Project& project, const Pins& pins,
               const Variables& environment);

}  // namespace gpubuild::fix
