#include "build/speed_ups.h"

#include <fmt/format.h>

#include "base/embedded.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/host.h"
#include "project/state_folder.h"

namespace gpubuild {

SpeedUps::SpeedUps(BuildJob& job)
    : settings_{.folder = folder_.path(),
                .project = real_path(job.needs.folder),
                .fallback_log = prepared_state_path(job.needs.folder, "fallbacks.log"),
                .slots = job.fast_jobs,
                .plain_slots = (job.fast_jobs + job.fitting_jobs - 1) / job.fitting_jobs,
                .uses_cache = job.uses_cache} {
  remove_path(settings_.fallback_log);
  settings_.put_into(job.environment);
  job.environment.set("GPUBUILD_PROGRAM", own_program_path());
  job.scratch += "-fast";
  make_folders(job.scratch);
  job.hooks = join_path(folder_.path(), "hooks");
  for (const std::string name : {"sitecustomize.py", "make_shell.sh"}) {
    write_file(join_path(job.hooks, name), embedded_file("src/scripts/" + name));
  }
}

std::string SpeedUps::summary() const {
  Strings parts;
  for (const auto& [outcome, words] : {std::pair(CompileOutcome::Fast, "compiled the fast way"),
                                       std::pair(CompileOutcome::Cached, "from the cache"),
                                       std::pair(CompileOutcome::Plain, "compiled the plain way")}) {
    if (const std::size_t count = tally_of(settings_, outcome); count > 0) {
      parts.push_back(
          fmt::format("{} {}", parts.empty() ? count_of(count, "file") : std::to_string(count), words));
    }
  }
  return join(parts, ", ");
}

}  // namespace gpubuild
