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

// Those of every Makefile, as file names or as patterns such as %.cfg.
Strings target_names(const Script& scripts) {
  std::string heads;
  for (const Script::Statement& statement : scripts.statements()) {
    const std::string line = join(statement.words, " ");
    if (!statement.is_recipe && line.contains(':') && !line.contains(":=") &&
        !before(line, ":").contains('=')) {
      heads.append(before(line, ":")).append(" ");
    }
  }
  const std::string expanded = scripts.expand(heads);
  Strings names;
  for (const std::string_view target : split(expanded, " ")) {
    const std::string name = file_name(target);
    if (const std::size_t stem = name.find('%'); !name.ends_with('%')) {
      add_once(names, name.substr(stem == std::string::npos ? 0 : stem));
    }
  }
  return names;
}

// The project's, and those in the folders that it links to or has Make enter.
Strings files_in_reach(const BuildJob& job) {
  constexpr std::size_t most_files_outside = 20000;
  const Listing own = list_project(job.project.folder, Walk::IntoHiddenFolders);
  Strings paths;
  for (const std::string& file : own.files) {
    paths.push_back(job.project.path(file));
  }
  Strings folders = job.neighbours;
  std::erase_if(folders, [](const std::string& folder) { return !is_file(join_path(folder, "Makefile")); });
  for (const std::string& link : own.linked_folders) {
    folders.push_back(real_path(job.project.path(link)));
  }
  for (const std::string& folder : folders) {
    const bool is_apart = !is_within(job.project.folder, folder) && !is_within(folder, job.project.folder);
    for (const std::string& file :
         is_apart ? list_some(folder, Walk::Visible, most_files_outside).files : Strings()) {
      paths.push_back(join_path(folder, file));
    }
  }
  return paths;
}

}  // namespace

Outdating::Outdating(const BuildJob& job, const Command& make, const Script& scripts) : job_(job) {
  static const Strings builders{"nvcc",  "gcc",     "g++",    "cc", "c++",  "cxx",
                                "clang", "clang++", "mpicxx", "ar", "make", "cmake"};
  static const Strings fetchers{"wget", "curl", "git", "tar", "unzip"};
  const std::string& project = job.project.folder;
  const auto aside_of = [&](const std::string& path) {
    return prepared_state_path(project, "outdated-" + hash_of(path).substr(0, 8));
  };
  for (const std::string& path : job.generated) {
    if (path.ends_with(".a") && is_within(path, project)) {
      set_aside_[path] = aside_of(path);  // ar would keep its old members
    }
  }
  for (const auto& [path, rule] : rules_of(make)) {
    const std::string aside = aside_of(path);
    if (!is_file(path) && !is_file(aside)) {
      continue;
    }
    const std::string recipe = rule.recipe + scripts.expand(rule.recipe);
    const std::string start = try_read(path, 64).value_or("");
    const bool is_compiled = is_compilers_output(path);
    const bool builds = runs_any(recipe, builders) && (is_compiled || start.empty() || start.contains('\0'));
    // Make never remakes a file with no prerequisites.
    const bool would_stay = builds && !rule.has_prerequisites;
    if (is_within(path, project) && !runs_any(recipe, fetchers) &&
        (would_stay || is_file(aside) || std::ranges::contains(job.generated, path))) {
      set_aside_[path] = aside;
    } else if ((builds || is_compiled) && !set_aside_.contains(path)) {
      true_times_[path] = time_written(path);
    }
  }
  const Strings targets = target_names(scripts);
  for (const std::string& path : files_in_reach(job)) {
    const auto is_target = [&](const std::string& target) {
      return target.starts_with('%') ? path.ends_with(target.substr(1)) : file_name(path) == target;
    };
    if (set_aside_.contains(path) || true_times_.contains(path)) {
      continue;
    }
    if (is_compilers_output(path)) {
      true_times_[path] = time_written(path);
    } else if (std::ranges::any_of(targets, is_target)) {
      keep_copy(path);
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
