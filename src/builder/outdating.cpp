#include "builder/outdating.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "builder/products.h"
#include "platform/log.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

constexpr std::size_t largest_kept = std::size_t{2} << 30;

struct MakeRule {
  bool has_prerequisites = false;
  std::string recipe;
};

// The explicit rules, by their target's path. A dry run of the real goal would tell more, but it runs every
// line that holds $(MAKE).
std::map<std::string, MakeRule> rules_of(Command make) {
  append(make.arguments,
         {"--print-data-base", "--no-builtin-rules", "--eval=gpubuild-no-goal:;", "gpubuild-no-goal"});
  make.environment.set("LC_ALL", "C");
  const std::string output = run_process(make).output;
  std::map<std::string, MakeRule> rules;
  std::string_view head;
  MakeRule* rule = nullptr;
  for (const std::string_view line : lines_of(output)) {
    if (line.starts_with("#  recipe to execute")) {
      rule = &rules[absolute_path(join_path(make.folder, before(head, ":")))];
      rule->has_prerequisites = !split(before(after(head, ":"), "|"), " :").empty();
    } else if (line.empty()) {
      rule = nullptr;
    } else if (rule != nullptr) {
      rule->recipe.append(line).append("\n");
    } else if (!line.starts_with('#')) {
      head = line;
    }
  }
  return rules;
}

bool runs_any(const std::string& recipe, const Strings& programs) {
  return std::ranges::any_of(split(recipe, " \t\n@$(){};&|/"), [&](std::string_view word) {
    return std::ranges::contains(programs,
                                 to_lower(word.substr(0, word.find('-', 1)).substr(word[0] == '-' ? 1 : 0)));
  });
}

}  // namespace

Outdating::Outdating(const BuildJob& job, const Command& make, const Script& scripts) : job_(job) {
  static const Strings builders{"nvcc",  "gcc",     "g++",    "cc", "c++",  "cxx",
                                "clang", "clang++", "mpicxx", "ar", "make", "cmake"};
  static const Strings fetchers{"wget", "curl", "git", "tar", "unzip"};
  const std::string& project = job.project.folder;
  for (const auto& [path, rule] : rules_of(make)) {
    const std::string aside = prepared_state_path(project, "outdated-" + hash_of(path).substr(0, 8));
    if (!is_file(path) && !is_file(aside)) {
      continue;
    }
    const std::string recipe = rule.recipe + scripts.expand(rule.recipe);
    const std::string start = try_read(path, 64).value_or("");
    const bool is_compiled = is_compilers_output(path);
    const bool builds = runs_any(recipe, builders) && (is_compiled || start.empty() || start.contains('\0'));
    // Make never remakes a file with no prerequisites, and ar keeps an archive's old members.
    const bool would_stay = builds && (!rule.has_prerequisites || path.ends_with(".a"));
    if (is_within(path, project) && !runs_any(recipe, fetchers) &&
        (would_stay || is_file(aside) || std::ranges::contains(job.generated, path))) {
      set_aside_[path] = aside;
    } else if (builds || is_compiled) {
      true_times_[path] = time_written(path);
    } else if (rule.has_prerequisites && is_within(path, project)) {
      keep_copy(path);
    }
  }
  for (const std::string& file : project_files(project, Walk::IntoHiddenFolders)) {
    if (const std::string path = job.project.path(file);
        is_compilers_output(path) && !set_aside_.contains(path)) {
      true_times_[path] = time_written(path);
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

// A program that is linked again writes its files again, which the user may have changed since.
void Outdating::keep_copy(const std::string& path) {
  const std::string bytes = path.ends_with(".d") ? "" : try_read(path, largest_kept).value_or("");
  const std::string copy = prepared_state_path(
      job_.project.folder, fmt::format("replaced/{}-{}", hash_of(bytes).substr(0, 8), file_name(path)));
  if (!bytes.empty() && !is_file(copy)) {
    make_private_folder(parent_of(copy));
    write_file(copies_[path] = copy, bytes);
  }
}

Outdating::~Outdating() {
  try {
    for (const auto& [path, time] : true_times_) {
      if (time_written(path) == false_times_.at(path)) {
        set_time_written(path, time);
      }
    }
    for (const auto& [path, aside] : set_aside_) {
      if (is_file(path) || !is_folder(parent_of(path))) {
        remove_path(aside);
      } else if (is_file(aside)) {
        rename_path(aside, path);
      }
    }
    for (const auto& [path, copy] : copies_) {
      if (try_read(path, largest_kept) == try_read(copy, largest_kept)) {
        remove_path(copy);
      } else {
        log::progress(fmt::format("Make wrote {} again; the earlier one is {}", path, copy));
      }
    }
  } catch (const Error& error) {
    log::error(error.what());
  }
}

}  // namespace gpubuild
