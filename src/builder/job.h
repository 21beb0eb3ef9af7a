#pragma once

#include <cstdint>
#include <string>

#include "base/variables.h"
#include "launcher/settings.h"
#include "model/inventory.h"
#include "model/toolchain.h"
#include "platform/writing.h"
#include "project/project.h"

namespace gpubuild {

// One run of a project's own build.
struct BuildJob {
  Project project;
  Toolchain toolchain;
  Variables environment;  // for every command of the build
  int jobs = 1;
  int fast_jobs = 1;        // pruned compiles need less memory
  int fitting_jobs = 1;     // plain ones that fit in memory; fewer than `jobs` only if the user named that
  std::string hooks;        // the folder of the scripts that bring in the launcher; empty in a plain build
  std::string scratch;      // for intermediate files; each toolchain has its own
  std::string fingerprint;  // of the toolchain
  ProjectBuild build;       // the one in hand
  BuildOptions options;     // the user's
  Version cmake;
  std::vector<int> visible_gpus;  // their architectures
  bool uses_cache = true;
  bool is_outdated = false;  // nothing that was compiled before may be used
  Strings generated;   // the paths of sources, headers and archives that earlier runs made, untouched since
  Strings neighbours;  // see Inputs

  std::string folder() const;                          // of `build`
  std::string path_of(const std::string& file) const;  // which is absolute, or relative to the project
  void set_jobs(int count);
};

// `environment` has the toolchain's settings applied. `jobs` is the user's number, or zero.
BuildJob prepare_job(const Project& project, const Toolchain& toolchain, const Inventory& inventory,
                     Variables environment, int jobs);

// For as long as it lasts, the compilers of a job's build go through the launcher.
class SpeedUps {
 public:
  // Changes the job's environment and its folder for intermediate files.
  explicit SpeedUps(BuildJob& job);

  bool compiled_any() const {
    return tally_of(settings_, CompileOutcome::Fast) + tally_of(settings_, CompileOutcome::Cached) > 0;
  }
  // Whether a compiler failed with nothing changed, so that a plain build would fail too.
  bool failed_plainly() const { return tally_of(settings_, CompileOutcome::Failed) > 0; }
  Strings headers_read() const { return noted_headers(settings_); }
  // "5 files compiled, 2 from the cache"; empty if there were none.
  std::string summary() const;

 private:
  TempFolder folder_;
  LaunchSettings settings_;
};

}  // namespace gpubuild
