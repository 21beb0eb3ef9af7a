#pragma once

#include "fix/plan.h"

namespace gpubuild {

// One action for each empty submodule of a git checkout. None is recursive: the addresses that a submodule
// names in turn have to be shown first.
std::vector<Action> fetch_submodules(const std::string& git, const std::string& project);

}  // namespace gpubuild
