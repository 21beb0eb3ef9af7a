#include "builder/job.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/host.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

// Ninja and Make notice changed flags and sources, but not a compiler or PyTorch replaced in place.
std::string fingerprint(const Toolchain& toolchain) {
  Strings parts{real_path(toolchain.cuda.nvcc), describe(toolchain.cuda), real_path(toolchain.host.path),
                describe(toolchain.host), describe(toolchain.archs)};
  if (toolchain.cxx) {
    parts.insert(parts.end(), {real_path(toolchain.cxx->path), describe(*toolchain.cxx)});
  }
  if (toolchain.python) {
    parts.insert(parts.end(), {toolchain.python->prefix, toolchain.python->version.str()});
  }
  if (toolchain.torch) {
    parts.push_back(file_stamp(join_path(toolchain.torch->root, "version.py")));
  }
  return hash_of(join(parts, "\n")).substr(0, 8);
}

Strings installed_header_folders(const Toolchain& toolchain) {
  Strings folders{toolchain.cuda.include_dir};
  if (toolchain.python) {
    append(folders, {toolchain.python->include_dir, parent_of(toolchain.python->include_dir)});
    append(folders, toolchain.python->site_dirs);
  }
  if (toolchain.torch) {
    folders.push_back(toolchain.torch->root);
  }
  std::erase(folders, "");
  std::ranges::transform(folders, folders.begin(), real_path);
  return folders;
}

}  // namespace

std::string BuildJob::folder() const {
  return build.script.empty() ? project.folder : parent_of(join_path(project.folder, build.script));
}

std::string BuildJob::path_of(const std::string& file) const {
  return is_absolute(file) ? file : project.path(file);
}

void BuildJob::set_jobs(int count) {
  jobs = count;
  environment.set("MAX_JOBS", std::to_string(count));
  environment.set("CMAKE_BUILD_PARALLEL_LEVEL", std::to_string(count));
}

BuildJob prepare_job(const Project& project, const Toolchain& toolchain, const Inventory& inventory,
                     Variables environment, int jobs) {
  const int max_jobs = parse_int(environment.get("MAX_JOBS")).value_or(0);
  const int most = max_jobs > 0 ? max_jobs : inventory.cores;
  const bool against_torch = toolchain.torch.has_value();
  environment.set("PYTHONUNBUFFERED", "1");
  environment.set("NINJA_STATUS", "[%f/%t] ");
  BuildJob job{
      .project = project,
      .toolchain = toolchain,
      .environment = environment,
      .fast_jobs = jobs > 0 ? jobs : parallel_jobs(most, inventory.available_memory, against_torch, true),
      .fitting_jobs = parallel_jobs(jobs > 0 ? jobs : most, inventory.available_memory, against_torch),
      .scratch = prepared_state_path(project.folder, "build-" + fingerprint(toolchain)),
      .fingerprint = fingerprint(toolchain)};
  if (const Tool* cmake = inventory.tool("cmake")) {
    job.cmake = cmake->version;
  }
  for (const Gpu& gpu : inventory.visible_gpus()) {
    job.visible_gpus.push_back(gpu.sm);
  }
  job.set_jobs(jobs > 0 ? jobs : job.fitting_jobs);
  return job;
}

SpeedUps::SpeedUps(BuildJob& job)
    : settings_{.folder = folder_.path(),
                .project = real_path(job.project.folder),
                .installed_headers = installed_header_folders(job.toolchain),
                .fallback_log = prepared_state_path(job.project.folder, "fallbacks.log"),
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
