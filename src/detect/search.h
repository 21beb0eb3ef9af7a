#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "base/variables.h"
#include "platform/cache.h"

// The toolchains that `gpubuild fix` installs, one to a folder.
namespace gpubuild {

inline constexpr const char* origin_private = "gpubuild fix";
// Written last. Conda's environments cannot be moved, so one cannot be made aside and renamed when whole.
inline constexpr const char* complete_marker = ".gpubuild-complete";

// Under GPUBUILD_DATA_DIR, else the user's data folder; empty if there is neither.
std::string private_toolchains_folder(const Variables& environment);
// The roots of those that were installed to the end.
Strings private_toolchain_roots(const Variables& environment);

inline constexpr std::chrono::seconds probe_time_limit{5};
// Probes mostly wait, and a hung one must not hold up the rest.
inline constexpr std::size_t probe_threads = 32;

// A place to look, and what led there.
struct Lead {
  std::string path;
  std::string origin;
};

struct ProbeResult {
  std::string output;
  std::string problem;  // empty when the program succeeded

  // The problem to record when the output holds no version.
  std::string no_version() const;
};

// Names the files, besides the program, that a probe's output depends on.
using ProbeInputs = std::function<Strings(std::string_view output)>;

// Where detectors may look, and how they ask a program about itself. Safe to share between threads.
class Search {
 public:
  Search(const Variables& environment, const Cache& cache);

  const Variables& environment() const { return environment_; }
  // A standard location such as "usr/local", under GPUBUILD_SYSTEM_ROOT if that is set.
  std::string system_path(std::string_view relative) const;
  // The paths that match a pattern under Windows' Program Files and Program Files (x86).
  Strings in_program_files(std::string_view pattern) const;
  // PATH's absolute entries.
  const Strings& path_folders() const { return path_folders_; }
  // The active conda environment, then the others that conda has recorded.
  const std::vector<Lead>& conda_prefixes() const { return conda_prefixes_; }
  // A path made absolute, or a bare name looked up on PATH; empty if there is no such name.
  std::string locate(const std::string& name_or_path) const;

  // Runs the program, unless it has succeeded before and nothing that it depends on has changed.
  ProbeResult probe(const std::string& program, const Strings& arguments,
                    const ProbeInputs& inputs = {}) const;

 private:
  Strings probe_key(const std::string& program, const Strings& arguments) const;

  const Variables& environment_;
  const Cache& cache_;
  Strings path_folders_;
  std::vector<Lead> conda_prefixes_;
};

// The files that a wrapper script names by absolute path. Empty for a program that is no script.
Strings files_named_by_script(const std::string& program);
// Whether the program is one of the scripts through which pyenv, asdf and mise choose a version.
bool is_version_shim(const std::string& program);

}  // namespace gpubuild
