#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/variables.h"
#include "env/overlay.h"
#include "model/toolchain.h"
#include "project/project.h"

namespace gpubuild {

// Changes to an environment. Values are final, so applying them twice changes nothing.
struct Settings {
  std::vector<std::pair<std::string, std::string>> variables;
  Strings unset;
  Strings path_additions;  // the folders put at the front of PATH, for CI systems that manage it themselves

  Variables applied_to(Variables environment) const;
};

// What steers nvcc, CMake and PyTorch's builder to the toolchain, given the user's `current` variables. Pure.
Settings make_settings(const Toolchain& toolchain, const Overlay& overlay, const Variables& current,
                       const Project& project);

}  // namespace gpubuild
