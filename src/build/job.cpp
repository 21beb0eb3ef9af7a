#include "build/job.h"

#include <algorithm>

#include "base/hash.h"
#include "base/path.h"
#include "platform/files.h"
#include "project/state_folder.h"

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

}  // namespace

std::string BuildJob::folder() const {
  return build.script.empty() ? needs.folder : parent_of(join_path(needs.folder, build.script));
}

int parallel_jobs(int cores, std::uint64_t available_memory, bool against_torch) {
  // One nvcc peaks at 2.9 GB on torch/extension.h.
  const std::uint64_t per_job = std::uint64_t{against_torch ? 3U : 1U} << 30;
  return static_cast<int>(std::clamp<std::uint64_t>(available_memory / per_job, 1, std::max(cores, 1)));
}

int parallel_fast_jobs(int cores, std::uint64_t available_memory, bool against_torch) {
  return parallel_jobs(cores, available_memory * (against_torch ? 2 : 1), against_torch);
}

void BuildJob::set_jobs(int count) {
  jobs = count;
  environment.set("MAX_JOBS", std::to_string(count));
  environment.set("CMAKE_BUILD_PARALLEL_LEVEL", std::to_string(count));
}

BuildJob prepare_job(const Needs& needs, const Toolchain& toolchain, const Inventory& inventory,
                     Variables environment, int jobs) {
  const int max_jobs = parse_int(environment.get("MAX_JOBS")).value_or(0);
  const int most = max_jobs > 0 ? max_jobs : inventory.cores;
  const bool against_torch = toolchain.torch.has_value();
  // Without it many projects take "no GPU visible" to mean a CPU-only build, and still exit 0.
  environment.set("FORCE_CUDA", "1");
  environment.set("PYTHONUNBUFFERED", "1");
  environment.set("NINJA_STATUS", "[%f/%t] ");
  BuildJob job{
      .needs = needs,
      .toolchain = toolchain,
      .environment = environment,
      .fast_jobs = jobs > 0 ? jobs : parallel_fast_jobs(most, inventory.available_memory, against_torch),
      .fitting_jobs = parallel_jobs(jobs > 0 ? jobs : most, inventory.available_memory, against_torch),
      .scratch = prepared_state_path(needs.folder, "build-" + fingerprint(toolchain))};
  if (const Tool* cmake = inventory.tool("cmake")) {
    job.cmake = cmake->version;
  }
  job.set_jobs(jobs > 0 ? jobs : job.fitting_jobs);
  return job;
}

}  // namespace gpubuild
