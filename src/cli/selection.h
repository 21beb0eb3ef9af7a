#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "detect/inventory.h"
#include "env/activation.h"
#include "env/settings.h"
#include "project/needs.h"
#include "resolve/toolchain.h"

// The steps that every command with a toolchain starts with: detect, read the project, resolve.
namespace gpubuild {

struct ChoiceOptions {
  std::string cuda;
  std::string host_compiler;
  std::string msvc;
  std::string sdk;
  std::string python;
  std::string arch;
  std::string profile;
  std::string machine;
  bool torch_is_optional = false;  // for a command that builds nothing against PyTorch
  bool skips_vcvarsall = false;    // for one that needs no variables from it

  std::vector<Flag> flags();
};

struct Selection {
  Inventory inventory;
  Needs needs;
  Resolution resolution;
  Activation activation;        // of the MSVC toolset
  bool is_this_machine = true;  // false under --machine
};

// This machine, or the one that --machine names.
Inventory take_inventory(const ChoiceOptions& options, const Context& context);

// `project` may be empty.
Selection select_toolchain(const ChoiceOptions& options, const std::string& project, const Context& context);

// For a command that changes or runs something: throws Error under --machine.
void require_this_machine(const ChoiceOptions& options);

// Shows findings on stderr, for a command whose stdout belongs to a shell or a child. -q keeps only errors.
void report_aside(Findings findings, const Context& context);

// The chosen toolchain's settings. Makes the folders of links that they refer to.
Settings settings_for(const Selection& selection, const Context& context);

// The variables to run programs with: the caller's, with the settings applied. Throws Error under --machine.
Variables activated_environment(const Selection& selection, const Context& context);

}  // namespace gpubuild
