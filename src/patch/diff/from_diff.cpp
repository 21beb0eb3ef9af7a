#include "patch/diff/from_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/lists.h"
#include "base/path.h"
#include "patch/diff/hunks.h"
#include "platform/files.h"
#include "project/folder.h"

namespace gpubuild::patch {
namespace {

// How the diff's paths become the project's: the same for every file.
struct Root {
  std::size_t strip = 0;
  std::string prefix;

  std::string operator()(const std::string& path) const {
    const std::vector<std::string_view> parts = split(path, "/");
    Strings kept;
    for (std::size_t i = strip; i < parts.size(); ++i) {
      if (parts[i] != ".") {
        kept.emplace_back(parts[i]);
      }
    }
    return kept.empty() ? "" : prefix + join(kept, "/");
  }
};

// `diff -u x.orig x` changes x.
const std::string& main_path(const FileDiff& file) {
  return file.new_path.empty() ? file.old_path : file.new_path;
}

void check_path(const std::string& path) {
  for (const std::string_view part : split(path, "/")) {
    if (part == ".." || to_lower(part) == ".git" || to_lower(part) == ".gpubuild" ||
        part.contains({"\0", 1})) {
      throw Error(fmt::format("the diff names {}, which is no file of the project", path));
    }
  }
}

Root find_root(const std::string& project, const std::vector<FileDiff>& files) {
  const auto has_letter = [](const FileDiff& file) {
    return main_path(file).starts_with("a/") || main_path(file).starts_with("b/");
  };
  Root usual{std::ranges::all_of(files, has_letter) ? 1U : 0U};
  std::vector<const FileDiff*> existing;
  for (const FileDiff& file : files) {
    if (!file.old_path.empty() && !file.new_path.empty()) {
      existing.push_back(&file);
    }
  }
  const auto found = [&](const Root& root) {
    return std::ranges::count_if(existing, [&](const FileDiff* file) {
      return is_file(join_path(project, root(file->new_path))) ||
             is_file(join_path(project, root(file->old_path)));
    });
  };
  const auto holds_all = [&](const Root& root) { return found(root) == std::ssize(existing); };
  if (holds_all(usual)) {
    return usual;
  }
  // The diff was made in a folder above the project, or in one below it.
  std::vector<Root> roots;
  const std::string& sample = existing.front()->new_path;
  for (Root root{usual.strip + 1}; !root(sample).empty() && root.strip < 64; ++root.strip) {
    roots.push_back(root);
  }
  const std::string ending = "/" + usual(sample);
  for (const std::string& file : project_files(project)) {
    if (file.ends_with(ending)) {
      roots.push_back({usual.strip, file.substr(0, file.size() - ending.size() + 1)});
    }
  }
  std::erase_if(roots, [&](const Root& root) { return !holds_all(root); });
  if (roots.size() > 1) {
    throw Error(fmt::format("the diff could mean {} or {}; name the folder that it was made in",
                            roots[0](sample), roots[1](sample)));
  }
  return roots.empty() ? usual : roots[0];
}

class DiffPlanner {
 public:
  DiffPlanner(const std::string& project, Root root) : project_(project), root_(std::move(root)) {}

  void add(const FileDiff& diff) {
    const bool is_new = diff.old_path.empty();
    const bool is_removed = diff.new_path.empty();
    FileChange* target = &change_of(main_path(diff));
    if (!target->after && !is_new && !diff.renames && change_of(diff.old_path).after) {
      target = &change_of(diff.old_path);  // diff -u x x.new
    }
    if (diff.renames && change_of(diff.old_path).after) {
      if (target->after) {
        refuse(*target, "the diff renames a file to this one, which exists");
        return;
      }
      FileChange& source = change_of(diff.old_path);
      std::swap(target->after, source.after);
      target->permissions = source.permissions ? std::exchange(source.permissions, std::nullopt)
                                               : permissions_of(join_path(project_, source.path));
      plan_.edits.push_back({target->path, 1, "diff"});
    }
    if (diff.sets_mode) {
      plan_.findings.push_back({"diff-mode-ignored", Severity::Warning,
                                "the diff sets this file's mode, which is not applied", "",
                                "set it with chmod", target->path});
    }
    if (target->after || is_new) {
      change(*target, diff);
    } else if (!is_removed) {
      refuse(*target, "the diff changes this file, which does not exist");
    }
  }

  PatchPlan finish() {
    for (const auto& [path, change] : files_) {
      if (change.before != change.after) {
        plan_.changes.push_back(change);
      }
    }
    std::erase_if(plan_.edits,
                  [&](const Edit& edit) { return files_[edit.file].before == files_[edit.file].after; });
    return has_errors(plan_.findings) ? PatchPlan{.findings = plan_.findings} : std::move(plan_);
  }

 private:
  void refuse(const FileChange& file, const std::string& message) {
    plan_.findings.push_back({"diff-does-not-fit", Severity::Error, message, "",
                              "name the folder, and check out the version, that the diff was made for",
                              file.path});
  }

  void change(FileChange& file, const FileDiff& diff) {
    const bool is_new = diff.old_path.empty();
    const Spliced spliced = splice_hunks(file.path, is_new ? "" : file.after.value_or(""), diff.hunks);
    append(plan_.findings, spliced.findings);
    if (has_errors(spliced.findings)) {
      return;
    }
    if (is_new && file.after) {
      if (replace_all(*file.after, "\r\n", "\n") != spliced.content) {
        refuse(file, "the diff creates this file, which exists with other content");
      }
    } else if (diff.new_path.empty() && !(spliced.content && trim(*spliced.content).empty())) {
      refuse(file, "the diff removes this file, which holds more than the diff shows");
    } else if (spliced.content) {
      file.after = diff.new_path.empty() ? std::nullopt : spliced.content;
      for (const int line : spliced.lines.empty() && !diff.renames ? std::vector{1} : spliced.lines) {
        plan_.edits.push_back({file.path, line, "diff"});
      }
    }
  }

  // A link within the project stands for the file that it leads to.
  FileChange& change_of(const std::string& named) {
    std::string path = root_(named);
    const std::string full = join_path(project_, path);
    std::string existing = full;
    while (kind_of(existing) == FileKind::Missing && !is_link(existing) && existing != project_) {
      existing = parent_of(existing);
    }
    const std::string real = real_path(existing) + full.substr(existing.size());
    if (path.empty() || !is_within(real, project_) || is_folder(real) || is_link(real)) {
      throw Error(fmt::format("the diff names {}, which is no file of the project", named));
    }
    path = replace_all(real.substr(project_.size() + 1), "\\", "/");
    check_path(path);
    const auto [entry, is_first] = files_.try_emplace(path, FileChange{path});
    if (is_first && kind_of(real) != FileKind::Missing) {
      if (!is_file(real)) {
        throw Error(fmt::format("the diff names {}, which is not a regular file", named));
      }
      entry->second.after = entry->second.before = read_file(real);
    }
    return entry->second;
  }

  const std::string& project_;
  Root root_;
  std::map<std::string, FileChange> files_;
  PatchPlan plan_;
};

}  // namespace

PatchPlan plan_diff(const std::string& project, std::string_view diff, const std::string& source) {
  const std::vector<FileDiff> files = parse_diff(diff, source);
  for (const FileDiff& file : files) {
    check_path(file.old_path);
    check_path(file.new_path);
  }
  const std::string folder = real_path(project);
  DiffPlanner planner(folder, find_root(folder, files));
  for (const FileDiff& file : files) {
    planner.add(file);
  }
  return planner.finish();
}

}  // namespace gpubuild::patch
