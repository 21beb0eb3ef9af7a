#pragma once

#include <cstdint>
#include <string_view>

#include "builder/job.h"
#include "builder/log.h"

namespace gpubuild {

// Which edited files a build tool is sure to compile again, given that their times are new.
enum class Notices : std::uint8_t {
  Nothing,  // its rules are the project's own
  Sources,  // and it makes every product anew
  Headers,  // and sources
};

// How to run one kind of build; see BuildSystem.
struct BuildDriver {
  // Returns the result of the last command that it ran. options.h gives a build its architectures.
  ProcessResult (*build)(const BuildJob& job, BuildLog& log) = nullptr;
  // Of what was built, by relative path. Null where there is nothing to install into.
  Findings (*install)(const BuildJob& job, const Strings& products, BuildLog& log) = nullptr;
  // Removes what was compiled, where that is in a folder of gpubuild's own. Without it, `build` must heed
  // BuildJob::is_outdated.
  void (*discard)(const BuildJob& job, const Strings& products) = nullptr;
  Notices notices = Notices::Nothing;
  Strings own_rules;  // commands by which a script takes that into its own hands
  bool takes_options = false;
  bool builds_apart = false;  // in output_folder, which is gpubuild's own
};

// Beside the script. project_files() leaves it out.
inline constexpr const char* output_folder = "build-gpubuild";

#define GPUBUILD_SYSTEM(name) BuildDriver name##_driver();
#include "build_systems.inc"
#undef GPUBUILD_SYSTEM

}  // namespace gpubuild
