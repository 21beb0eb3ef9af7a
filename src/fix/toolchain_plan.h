#pragma once

#include <optional>

#include "resolve/remedies.h"
#include "resolve/resolve.h"

namespace gpubuild::fix {

struct Sources {
  bool conda = false;
  bool wheels = false;
};

struct ToolchainPlan {
  Packages packages;
  Inventory inventory;  // the machine once they are installed
};

// The smallest install after which the resolver finds a complete toolchain. Nothing if there is one already,
// or if no install from these sources gives one. Pure.
std::optional<ToolchainPlan> plan_toolchain(const Inventory& inventory, const Project& project,
                                            const Pins& pins, Sources sources);

}  // namespace gpubuild::fix
