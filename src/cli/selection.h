#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "detect/inventory.h"
#include "project/needs.h"
#include "resolve/toolchain.h"

// The steps that every command with a toolchain starts with: detect, read the project, resolve.
namespace gpubuild {

struct ChoiceOptions {
  std::string cuda;
  std::string host_compiler;
  std::string python;
  std::string arch;
  std::string profile;
  std::string machine;

  std::vector<Flag> flags();
};

struct Selection {
  Inventory inventory;
  Needs needs;
  Resolution resolution;
};

// `project` may be empty.
Selection select_toolchain(const ChoiceOptions& options, const std::string& project, const Context& context);

// The variables to run programs with: the caller's, with the chosen toolchain's settings applied.
Variables activated_environment(const Selection& selection, const Context& context);

}  // namespace gpubuild
