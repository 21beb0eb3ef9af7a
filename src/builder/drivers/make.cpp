#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/path.h"
#include "builder/driver.h"
#include "builder/options.h"
#include "builder/outdating.h"
#include "platform/log.h"

namespace gpubuild {
namespace {

// As against a file or folder that was not there yet.
bool blames_the_source(const std::string& complaint) {
  return complaint.contains(": error") && !complaint.starts_with("collect2") &&
         !complaint.contains("No such file");
}

ProcessResult build_with_make(const BuildJob& job, BuildLog& log) {
  const Script scripts = job.project.scripts_under(job.build);
  const BuildOptions options = project_options(job, scripts);
  Strings words{"make"};
  for (const auto& [name, value] : options) {
    words.push_back(fmt::format("{}={}", name, value));
  }
  Command make = command_from(words, telling_nvcc_the_archs(job, scripts), job.folder());
  std::optional<Outdating> outdating;
  if (job.is_outdated) {
    outdating.emplace(job, make, scripts);
  }
  if (!job.hooks.empty() && !options.contains("SHELL") && !scripts.mentions("SHELL")) {
    // Unlike one on the command line, this yields to the Makefile's own.
    make.arguments.push_back("--eval=SHELL=/bin/sh " + join_path(job.hooks, "make_shell.sh"));
  }
  make.arguments.push_back(fmt::format("-j{}", job.jobs));
  ProcessResult result = log.run(make);
  if (result.exit_code == 2 && job.jobs > 1 && std::ranges::none_of(log.complaints(), blames_the_source)) {
    log::progress("Going on with one job, in case the Makefile relies on the order of its targets");
    make.arguments.back() = "-j1";
    result = log.run(make);
  }
  return result;
}

}  // namespace

BuildDriver make_driver() {
  return {.build = build_with_make, .takes_options = true};
}

}  // namespace gpubuild
