#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/arch.h"
#include "model/finding.h"
#include "model/inventory.h"

namespace gpubuild {

// A set that works together.
struct Toolchain {
  Os os = Os::Linux;
  CudaToolkit cuda;
  HostCompiler host;                // nvcc's
  std::optional<HostCompiler> cxx;  // for C and C++ files and for linking, where that is another
  Archs archs;
  std::string archs_origin;
  bool archs_are_guessed = false;  // nothing named the GPUs
  std::optional<Python> python;
  std::optional<Torch> torch;  // only when the set works with it
  // On Windows. Toolsets before 2015's bring their own SDK.
  std::optional<VisualStudio> studio;
  std::optional<WindowsSdk> sdk;
  std::string cmake_generator;

  const HostCompiler& cxx_compiler() const { return cxx ? *cxx : host; }
};

struct Rejection {
  std::string candidate;
  std::string reason;
};

struct Resolution {
  std::optional<Toolchain> toolchain;  // without one, `findings` holds an error that says why
  std::vector<Rejection> rejected;
  Findings findings;
};

}  // namespace gpubuild
