#pragma once

#include <string>
#include <string_view>

#include "base/variables.h"

// What `build` and the launchers that its tools start tell each other.
namespace gpubuild {

// `gpubuild --launch COMPILER ARGUMENTS...` is the launcher.
inline constexpr std::string_view launcher_argument = "--launch";

struct LaunchSettings {
  std::string folder;  // for the slots and the tally; it lasts as long as the build
  std::string project;
  std::string fallback_log;  // why a file was compiled the plain way
  int slots = 1;
  int plain_slots = 1;  // how many a plain compile takes, since it needs more memory
  bool uses_cache = true;

  void put_into(Variables& environment) const;
  // Throws Error outside a build.
  static LaunchSettings from(const Variables& environment);
};

enum class CompileOutcome : char { Cached = 'c', Fast = 'f', Plain = 'p', Failed = 'x' };

void add_to_tally(const LaunchSettings& settings, CompileOutcome outcome);
std::size_t tally_of(const LaunchSettings& settings, CompileOutcome outcome);

}  // namespace gpubuild
