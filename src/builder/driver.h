#pragma once

#include <string_view>

#include "builder/job.h"
#include "builder/log.h"

namespace gpubuild {

// How to run one kind of build; see BuildSystem.
struct BuildDriver {
  // Returns the result of the last command that it ran. options.h gives a build its architectures.
  ProcessResult (*build)(const BuildJob& job, BuildLog& log) = nullptr;
  // Of what was built, by relative path. Null where there is nothing to install into.
  Findings (*install)(const BuildJob& job, const Strings& products, BuildLog& log) = nullptr;
  bool takes_options = false;
  bool builds_apart = false;  // in output_folder, which is gpubuild's own
};

// Beside the script. project_files() leaves it out.
inline constexpr const char* output_folder = "build-gpubuild";

#define GPUBUILD_SYSTEM(name) BuildDriver name##_driver();
#include "build_systems.inc"
#undef GPUBUILD_SYSTEM

}  // namespace gpubuild
