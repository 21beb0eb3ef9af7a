#pragma once

#include <string>

#include "env/settings.h"
#include "env/windows/activation.h"
#include "model/inventory.h"
#include "model/toolchain.h"
#include "platform/cache.h"
#include "project/project.h"
#include "resolve/resolve.h"

// The steps that every command with a toolchain starts with: detect, read the project, resolve.
namespace gpubuild {

// What gpubuild was started with.
struct Host {
  Variables environment;
  Cache cache;
};

// The choosing flags, as they were typed.
struct Choice {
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
};

struct Selection {
  Inventory inventory;
  Project project;
  Pins pins;
  Resolution resolution;
  Activation activation;        // of the MSVC toolset
  bool is_this_machine = true;  // false under --machine
};

// This machine, or the one that --machine names.
Inventory take_inventory(const Choice& choice, const Host& host);
// `folder` may be empty.
Selection select_toolchain(const Choice& choice, const std::string& folder, const Host& host);

// The chosen toolchain's settings; none without one. Makes the folders of links that they refer to.
Settings settings_for(const Selection& selection, const Host& host);
// The variables to run programs with: the caller's, with the settings applied.
Variables activated_environment(const Selection& selection, const Host& host);

// What `env` has to say: the findings, and with a toolchain its settings in the shell's language.
struct Exported {
  Findings findings;
  std::optional<Settings> settings;
  std::string script;  // empty for the shell "json"
};
Exported export_settings(const Choice& choice, const std::string& folder, const std::string& shell,
                         bool to_file, const Host& host);

}  // namespace gpubuild
