#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"
#include "platform/file_lock.h"

// What `build` and the launchers that its tools start tell each other.
namespace gpubuild {

// `gpubuild --launch COMPILER ARGUMENTS...` is the launcher.
inline constexpr std::string_view launcher_argument = "--launch";

struct LaunchSettings {
  std::string folder;  // for the slots and the tally; it lasts as long as the build
  std::string project;
  Strings installed_headers;  // the real folders of the toolkit's, Python's and PyTorch's
  std::string fallback_log;   // why a file was compiled the plain way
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
// The headers that the compiles read, by absolute path.
void note_headers(const LaunchSettings& settings, const Strings& files);
Strings noted_headers(const LaunchSettings& settings);

// Shares a build's cores and memory among its compilers, whichever tool starts them. A slot is a locked file,
// so one that a killed process held is free at once.
class Slots {
 public:
  Slots(std::string folder, int total) : folder_(std::move(folder)), total_(total) {}

  // Lets go of all, and waits for this many.
  void wait_for(int count);
  // Holds up to this many, as far as they are free now. Returns how many it holds.
  int take_up_to(int count);

 private:
  std::string folder_;
  int total_;
  std::vector<std::unique_ptr<FileLock>> held_;
};

}  // namespace gpubuild
