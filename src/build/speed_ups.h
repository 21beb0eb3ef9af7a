#pragma once

#include <string>

#include "build/job.h"
#include "compile/launch_settings.h"
#include "platform/writing.h"

namespace gpubuild {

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
  // "5 files compiled, 2 from the cache"; empty if there were none.
  std::string summary() const;

 private:
  TempFolder folder_;
  LaunchSettings settings_;
};

}  // namespace gpubuild
