#pragma once

#include <string>

#include "model/inventory.h"
#include "model/toolchain.h"
#include "project/project.h"

namespace gpubuild {

// The choosing flags. Each is met, or there is no toolchain.
struct Pins {
  std::string cuda;           // a version or a path
  std::string host_compiler;  // "12", "clang", "gcc-12" or a path
  Archs archs;
  std::string msvc;  // "14.38", "19.38", "v142" or "2019"
  Version sdk;

  bool pin_compiler() const { return !host_compiler.empty() || !msvc.empty(); }
  const char* compiler_flag() const { return msvc.empty() ? "--host-compiler" : "--msvc"; }
};

// The best set that works, and why each other one lost. Pure.
Resolution resolve(const Inventory& inventory, const Project& project, const Pins& pins);

}  // namespace gpubuild
