#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/hash.h"
#include "base/lists.h"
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

// What Make has a recipe for, by path.
struct Target {
  bool has_prerequisites = false;
  bool has_source = false;
};

// From the data base that Make and each Make under it print after a dry run.
std::map<std::string, Target> targets_of(Command make) {
  append(make.arguments, {"--dry-run", "--print-data-base", "--keep-going"});
  make.environment.set("LC_ALL", "C");
  const std::string output = run_process(make).output;
  std::map<std::string, Target> targets;
  std::string_view folder;
  std::string_view rule;
  for (const std::string_view line : lines_of(output)) {
    if (line.starts_with("CURDIR := ")) {
      folder = after(line, " := ");
    } else if (line.starts_with("#  recipe to execute") && !folder.empty()) {
      const std::vector<std::string_view> prerequisites = split(before(after(rule, ":"), "|"), " :");
      targets[absolute_path(join_path(folder, before(rule, ":")))] = {
          !prerequisites.empty(), std::ranges::any_of(prerequisites, is_source)};
    } else if (!line.starts_with('#')) {
      rule = line;
    }
  }
  return targets;
}

// An archive, a cubin or an empty stamp; not text that the user may have edited.
bool is_opaque(const std::string& path) {
  const std::optional<std::string> bytes = try_read(path);
  return bytes && (bytes->empty() || bytes->contains('\0') || path.ends_with(".ptx"));
}

// A dry run does not enter a Make that a recipe calls by its bare name.
bool hides_other_makes(const Script& scripts) {
  return std::ranges::any_of(scripts.statements(), [](const Script::Statement& statement) {
    return statement.is_recipe && std::ranges::any_of(statement.words, [](const std::string& word) {
             return word == "make" || word == "@make" || word == "-make" || word.ends_with(".sh");
           });
  });
}

// Make does not notice another toolchain or other options, and --always-make would also rerun the rules that
// copy a default over the user's own file. So for one run of Make, what was compiled looks old. Afterwards,
// whatever Make left alone is as it was. A kill can leave only such products old or missing.
class Outdated {
 public:
  Outdated(const BuildJob& job, const Command& make, const Script& scripts) {
    for (const auto& [path, target] : targets_of(make)) {
      const std::string aside =
          prepared_state_path(job.project.folder, "outdated-" + hash_of(path).substr(0, 8));
      if (!target.has_prerequisites && is_within(path, job.project.folder) &&
          (is_file(path) ? is_compiled(path) : is_file(aside))) {
        set_aside_[path] = aside;  // Make never remakes these
      } else if (is_file(path) && (is_compiled(path) || (target.has_source && is_opaque(path)))) {
        true_times_[path] = time_written(path);
      } else if (target.has_prerequisites && is_within(path, job.project.folder)) {
        keep_copy(path, job);
      }
    }
    if (hides_other_makes(scripts)) {
      for (const std::string& file : project_files(job.project.folder, Walk::IntoHiddenFolders)) {
        if (const std::string path = job.project.path(file);
            is_compiled(path) && !set_aside_.contains(path)) {
          true_times_[path] = time_written(path);
        }
      }
    }
    // Only now, since two names may be one file.
    for (const auto& [path, time] : true_times_) {
      set_time_written(path, long_ago());
      false_times_[path] = time_written(path);
    }
    for (const auto& [path, aside] : set_aside_) {
      if (is_file(path)) {
        rename_path(path, aside);
      }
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
    for (const auto& [path, copy] : copies_) {
      try {
        if (try_read(path) != try_read(copy)) {
          log::progress(fmt::format("Make wrote {} again; the earlier one is {}", path, copy));
        } else {
          remove_path(copy);
        }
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
  // A program that is linked again generates its files again, which the user may have edited.
  void keep_copy(const std::string& path, const BuildJob& job) {
    const std::string text = try_read(path).value_or("");
    const std::string copy = prepared_state_path(
        job.project.folder, fmt::format("replaced/{}-{}", hash_of(path + text).substr(0, 8), file_name(path)));
    if (!text.empty() && !text.contains('\0') && !path.ends_with(".d") && !is_file(copy)) {
      make_private_folder(parent_of(copy));
      write_file(copies_[path] = copy, text);
    }
  }

  std::map<std::string, std::string> copies_;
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
  const Variables environment = telling_nvcc_the_archs(job, scripts);
  std::optional<Outdated> outdated;
  if (job.is_outdated) {
    outdated.emplace(job, command_from(words, environment, job.folder()), scripts);
  }
  words.push_back(fmt::format("-j{}", job.jobs));
  if (!job.hooks.empty() && !options.contains("SHELL") && !scripts.mentions("SHELL")) {
    // Unlike one on the command line, this yields to the Makefile's own.
    words.push_back("--eval=SHELL=/bin/sh " + join_path(job.hooks, "make_shell.sh"));
  }
  return log.run(command_from(words, environment, job.folder()));
}

}  // namespace

BuildDriver make_driver() {
  return {.build = build_with_make, .takes_options = true};
}

}  // namespace gpubuild
