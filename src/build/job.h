#pragma once

#include <cstdint>
#include <string>

#include "base/variables.h"
#include "detect/inventory.h"
#include "project/needs.h"
#include "resolve/toolchain.h"

namespace gpubuild {

// One run of a project's own build.
struct BuildJob {
  Needs needs;
  Toolchain toolchain;
  Variables environment;  // for every command of the build
  int jobs = 1;
  int fast_jobs = 1;     // pruned compiles need less memory
  int fitting_jobs = 1;  // plain ones that fit in memory; fewer than `jobs` only if the user named that
  std::string hooks;     // the folder of the scripts that bring in the launcher; empty in a plain build
  std::string scratch;   // for intermediate files; each toolchain has its own
  ProjectBuild build;    // the one in hand
  BuildOptions options;  // the user's
  Version cmake;
  bool uses_cache = true;

  std::string folder() const;  // of `build`
  void set_jobs(int count);
};

// `environment` has the toolchain's settings applied. `jobs` is the user's number, or zero.
BuildJob prepare_job(const Needs& needs, const Toolchain& toolchain, const Inventory& inventory,
                     Variables environment, int jobs);

// As many compilers as there are cores and as fit in memory. Pure.
int parallel_jobs(int cores, std::uint64_t available_memory, bool against_torch);
int parallel_fast_jobs(int cores, std::uint64_t available_memory, bool against_torch);

}  // namespace gpubuild
