#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "builder/driver.h"
#include "builder/options.h"
#include "doctor/binary.h"
#include "platform/files.h"
#include "platform/log.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

bool is_source(std::string_view name) {
  return std::ranges::any_of(std::array{".cu", ".c", ".cc", ".cpp", ".cxx"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

bool is_compiled(const std::string& path) {
  return !is_link(path) && (path.ends_with(".o") || path.ends_with(".obj") || is_library_or_program(path));
}

// The targets of rules such as `app:`, whose recipe names sources that the rule does not. Make never remakes
// them.
Strings targets_without_sources(const Script& makefile) {
  Strings targets;
  std::string target;
  for (const Script::Statement& statement : makefile.statements()) {
    if (!statement.is_recipe) {
      const std::string rule = join(statement.words, "");
      target = rule.ends_with(':') && statement.words.size() <= 2 ? before(rule, ":") : "";
    } else if (!target.empty() &&
               std::ranges::any_of(split(makefile.expand(join(statement.words, " ")), " "), is_source)) {
      targets.push_back(makefile.expand(std::exchange(target, "")));
    }
  }
  return targets;
}

// Make does not notice another toolchain or other options, and --always-make would also rerun the rules that
// copy a default over the user's own file. So for one run of Make, the sources look new and the compiled
// files old. Afterwards, whatever Make left alone is as it was.
class Outdated {
 public:
  explicit Outdated(const BuildJob& job) {
    for (const std::string& file : project_files(job.project.folder, Walk::IntoHiddenFolders)) {
      const std::string path = job.project.path(file);
      if (is_source(file) || is_compiled(path)) {
        true_times_[path] = time_written(path);
      } else if (language_of_file(file_name(file)) == Language::Make) {
        add_rules_without_sources(path, job);
      }
    }
    // Only now, since two names may be one file.
    for (const auto& [path, time] : true_times_) {
      set_time_written(path, is_source(path) ? now_ : long_ago());
    }
    for (const auto& [path, time] : true_times_) {
      false_times_[path] = time_written(path);
    }
    for (const auto& [path, aside] : set_aside_) {
      rename_path(path, aside);
    }
  }
  Outdated(const Outdated&) = delete;
  Outdated& operator=(const Outdated&) = delete;

  ~Outdated() {
    for (const auto& [path, aside] : set_aside_) {
      try {
        is_file(path) ? remove_path(aside) : rename_path(aside, path);
      } catch (const Error& error) {
        log::error(error.what());
      }
    }
    for (const auto& [path, time] : true_times_) {
      if (time_written(path) == false_times_.at(path)) {
        set_time_written(path, time);
      }
    }
  }

 private:
  void add_rules_without_sources(const std::string& makefile, const BuildJob& job) {
    for (const std::string& target : targets_without_sources(Script::read(makefile, Language::Make))) {
      const std::string path = absolute_path(join_path(parent_of(makefile), target));
      if (is_within(real_path(path), job.project.folder) && is_file(path) && is_compiled(path)) {
        set_aside_[path] = prepared_state_path(job.project.folder, "outdated-" + hash_of(path).substr(0, 8));
      }
    }
  }

  // A little back, since the clock that stamps files lags, and Make warns of a time in the future.
  FileTime now_ = file_time_now() - 20'000'000;
  std::map<std::string, FileTime> true_times_;
  std::map<std::string, FileTime> false_times_;
  std::map<std::string, std::string> set_aside_;  // where each is meanwhile
};

ProcessResult build_with_make(const BuildJob& job, BuildLog& log) {
  const Script scripts = job.project.scripts_under(job.build);
  const BuildOptions options = project_options(job, scripts);
  Strings words{"make"};
  for (const auto& [name, value] : options) {
    words.push_back(fmt::format("{}={}", name, value));
  }
  const LastSettings settings(job, words);
  words.push_back(fmt::format("-j{}", job.jobs));
  if (!job.hooks.empty() && !options.contains("SHELL") && !scripts.mentions("SHELL")) {
    words.push_back("SHELL=/bin/sh " + join_path(job.hooks, "make_shell.sh"));
  }
  const Command make = command_from(words, telling_nvcc_the_archs(job, scripts), job.folder());
  std::optional<Outdated> outdated;
  if (settings.differ()) {
    outdated.emplace(job);
  }
  ProcessResult result = log.run(make);
  if (result.ok()) {
    settings.save();
  }
  return result;
}

}  // namespace

BuildDriver make_driver() {
  return {.build = build_with_make, .takes_options = true};
}

}  // namespace gpubuild
