#include "patch/journal.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/path.h"
#include "patch/journal_store.h"
#include "patch/line_diff.h"
#include "patch/pattern.h"
#include "patch/spare_journal.h"
#include "platform/durable_writes.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/log.h"
#include "platform/writing.h"
#include "project/folder.h"

// Each of these is on the disk before the next begins: the blobs, the record with the run pending, the
// project's files, the record with the run done.
namespace gpubuild::patch {
namespace {

constexpr std::string_view aside_pattern = "gpubuild-*.tmp";

// The journal may have come with a stranger's tree, so its paths are checked like any other.
std::string project_path(const std::string& project, const std::string& relative) {
  bool inside = !relative.empty() && !is_absolute(relative) && !relative.contains('\0');
  std::string path = project;
  for (const std::string_view part : split(relative, is_windows_path(project) ? "/\\" : "/")) {
    path = join_path(path, part);
    const std::string name = to_lower(part);
    const bool windows_alias = is_windows_path(project) && (name.contains(":") || name.ends_with('.') ||
                                                            name.ends_with(' ') || name.starts_with("git~"));
    inside = inside && name != ".." && name != ".git" && name != ".gpubuild" && !windows_alias &&
             !is_link(path) && kind_of(path) != FileKind::Other && is_within(real_path(path), project);
  }
  if (!inside) {
    throw Error(fmt::format("refusing to write {}: it is not a plain file among the sources in {}", relative,
                            project));
  }
  return path;
}

void write_files(const std::string& project, const std::vector<FileChange>& changes) {
  DurableWrites writes;
  for (const FileChange& change : changes) {
    const std::string path = project_path(project, change.path);
    change.after ? writes.write(path, *change.after, change.permissions) : writes.remove(path);
  }
  writes.commit();
}

// A blob is as open as its file, unless a folder on the way to the file keeps more people out than the top
// one.
std::optional<Permissions> permissions_for_blob(const std::string& project, const std::string& path,
                                                std::optional<Permissions> file) {
  for (std::string folder = parent_of(path); file && folder.size() > project.size();
       folder = parent_of(folder)) {
    const std::optional<Permissions> own = permissions_of(folder);
    if (own && !anyone_may_enter(*own) && own != permissions_of(project)) {
      return for_owner_alone(*file);
    }
  }
  return file.transform(without_privileges);
}

Run stored(const std::string& project, const std::vector<FileChange>& changes) {
  DurableWrites writes;
  std::set<std::string> written;
  Run run;
  writes.make_folder(parent_of(state_path(project, "blobs")));
  for (const FileChange& change : changes) {
    const std::string path = project_path(project, change.path);
    const auto store = [&](const Content& content, const std::optional<Permissions>& of_file) {
      const std::string name = blob_name(content);
      if (content && written.insert(name).second) {
        writes.write(blob_path(project, name), *content, permissions_for_blob(project, path, of_file));
      }
      return name;
    };
    const std::optional<Permissions> old = permissions_of(path);
    const bool loses_permissions = !change.after || change.permissions;
    run.push_back({change.path, store(change.before, old),
                   store(change.after, change.permissions ? change.permissions : old),
                   loses_permissions ? store(old.transform(permissions_blob), old) : ""});
  }
  writes.commit();
  return run;
}

enum class Undoing { Exact, Merged, Absent, Conflict };

// Takes the entry's change out of the file, which the user may have edited since.
Undoing undo(const std::string& project, const Entry& entry, FileChange& file) {
  const Content before = load_blob(project, entry.before);
  const Content after = load_blob(project, entry.after);
  Content& current = file.after;
  if (current == before) {
    return Undoing::Absent;
  }
  if (current == after) {
    current = before;
    if (!entry.permissions.empty()) {
      file.permissions = load_permissions(project, entry.permissions);
    }
    return Undoing::Exact;
  }
  if (!before || !after || !current) {
    return Undoing::Conflict;
  }
  const Content merged = merge_changes(*after, *before, *current);
  if (merged && merged != current) {
    current = merged;
    return Undoing::Merged;
  }
  // Where the patch could be made again, its old lines are there.
  return merged || merge_changes(*before, *after, *current) ? Undoing::Absent : Undoing::Conflict;
}

FileChange as_it_stands(const std::string& project, const std::string& path) {
  const Content current = read_content(project_path(project, path));
  return {path, current, current};
}

struct Unwound {
  FileChange change;
  std::vector<const Entry*> undone;
  bool has_conflict = false;
};

// `history` is one file's, oldest first. Git may have put any earlier state there, or another branch's.
Unwound unwind(const std::string& project, const std::vector<const Entry*>& history) {
  Unwound result{as_it_stands(project, history.front()->path)};
  bool has_merged = false;
  for (auto newest = history.rbegin(); newest != history.rend() && !result.has_conflict; ++newest) {
    const std::string state = blob_name(result.change.after);
    const bool is_earlier_state =
        state != (*newest)->after && std::any_of(newest, history.rend(), [&](const Entry* entry) {
          return entry->before == state || entry->after == state;
        });
    const Undoing undoing = is_earlier_state ? Undoing::Absent : undo(project, **newest, result.change);
    if (undoing == Undoing::Exact || undoing == Undoing::Merged) {
      result.undone.push_back(*newest);
    }
    has_merged = has_merged || undoing == Undoing::Merged;
    result.has_conflict = undoing == Undoing::Conflict;
  }
  // Half undone, a file with the user's edits would be in a state that it never had.
  return result.has_conflict && has_merged ? Unwound{as_it_stands(project, result.change.path), {}, true}
                                           : result;
}

Finding conflict_in(const std::string& project, const FileChange& file, const std::string& original) {
  return {.id = "revert-conflict",
          .message = file.before ? "the file was left patched, because later edits overlap the patch"
                                 : "the file was left out, because it has been removed since the patch",
          .fix = original.empty()
                     ? "the patch made this file; remove it if you no longer need it"
                     : "undo those edits and revert again, or take what you need from the original: " +
                           blob_path(project, original),
          .file = file.path};
}

Finding absent_from(const Strings& files) {
  return {
      .id = "repair-not-present",
      .severity = Severity::Note,
      .message = fmt::format("the patch of {} is not there to undo, as after git stash or on another branch",
                             count_of(files.size(), "file")),
      .fix = "if it comes back, revert again: the journal keeps it",
      .file = files.front()};
}

void roll_back(const std::string& project, Record record) {
  std::set<std::string> folders;
  std::vector<FileChange> changes;
  Run left;
  for (const Entry& entry : record.pending) {
    folders.insert(parent_of(project_path(project, entry.path)));
    FileChange change = as_it_stands(project, entry.path);
    if (undo(project, entry, change) == Undoing::Conflict) {
      left.push_back(entry);
    } else if (change.after != change.before) {
      changes.push_back(std::move(change));
    }
  }
  DurableWrites leftovers;
  for (const std::string& folder : folders) {
    for (const std::string& aside : find_paths(folder, aside_pattern)) {
      leftovers.remove(aside);
    }
  }
  leftovers.commit();
  write_files(project, changes);
  record.pending.clear();
  if (!left.empty()) {
    record.runs.push_back(left);
  }
  save_record(project, record);
}

// Makes the changes and replaces the list of runs, or does neither.
void commit(const std::string& project, const std::vector<FileChange>& changes, Record record,
            const std::vector<Run>& runs) {
  const Uninterrupted whole;
  save_record(project, record);
  try {
    write_files(project, changes);
    save_record(project, {.runs = runs});
  } catch (const Error& error) {
    try {
      roll_back(project, std::move(record));
    } catch (const Error& again) {
      throw Error(fmt::format("{}; then {}; the next patch, setup or build undoes what was written",
                              error.what(), again.what()));
    }
    throw Error(fmt::format("{}; no file was changed", error.what()));
  }
  update_spare_journal(project);
}

// With nothing left to keep, the project is as it was before the first patch.
void remove_state_if_empty(const std::string& project) {
  const std::string folder = parent_of(state_path(project, "lock"));
  const auto is_scaffolding = [](const FolderEntry& entry) {
    return entry.name == "lock" || entry.name == ".gitignore" || entry.name == "blobs" ||
           glob_matches(aside_pattern, entry.name);
  };
  try {
    if (std::ranges::all_of(list_folder(folder), is_scaffolding)) {
      remove_path(folder);
    }
  } catch (const Error& error) {
    log::detail(error.what());  // Windows keeps the lock that is held
  }
}

}  // namespace

Journal::Journal(const std::string& project)
    : project_(real_path(project)), lock_(state_path(project_, "lock")) {
  prepared_state_path(project_, "journal.json");
  give_state_to_owner(project_);
  if (!has_record(project_) && has_spare_journal(project_)) {
    restore_from_spare_journal(project_);
  }
  if (Record record = load_record(project_); !record.pending.empty()) {
    log::progress("Undoing an earlier patch that was cut short");
    const Uninterrupted whole;
    roll_back(project_, std::move(record));
  }
}

bool Journal::exists(const std::string& project) {
  return has_record(project) || has_spare_journal(real_path(project));
}

bool Journal::may_cover(const std::string& project, const std::string& prefix) {
  if (!has_record(project)) {
    return exists(project);
  }
  Record record = load_record(project);
  record.runs.push_back(record.pending);
  return std::ranges::any_of(std::views::join(record.runs),
                             [&](const Entry& entry) { return entry.path.starts_with(prefix); });
}

void Journal::keep_safe(const std::string& project) {
  if (has_record(project)) {
    update_spare_journal(real_path(project));
  } else if (exists(project)) {
    const Journal restored(project);
  }
}

bool Journal::is_unfinished(const std::string& project) {
  return has_record(project) && !load_record(project).pending.empty();
}

bool Journal::fits(const std::vector<FileChange>& changes) const {
  return std::ranges::all_of(changes, [&](const FileChange& change) {
    return read_content(project_path(project_, change.path)) == change.before;
  });
}

void Journal::apply(const std::vector<FileChange>& changes) const {
  if (changes.empty()) {
    return;
  }
  if (!fits(changes)) {
    throw Error(
        fmt::format("files in {} changed while they were being patched; no file was changed", project_));
  }
  Record record = load_record(project_);
  record.pending = stored(project_, changes);
  std::vector<Run> runs = record.runs;
  runs.push_back(record.pending);
  commit(project_, changes, std::move(record), runs);
}

Reverted Journal::revert(const std::string& prefix) const {
  const Record record = load_record(project_);
  std::map<std::string, std::vector<const Entry*>> histories;
  for (const Entry& entry : std::views::join(record.runs)) {
    if (entry.path.starts_with(prefix)) {
      histories[entry.path].push_back(&entry);
    }
  }
  Reverted result;
  std::vector<FileChange> changes;
  std::set<const Entry*> undone;
  Strings absent;
  for (const auto& [path, history] : histories) {
    Unwound file = unwind(project_, history);
    undone.insert(file.undone.begin(), file.undone.end());
    if (file.has_conflict) {
      result.findings.push_back(conflict_in(project_, file.change, history.front()->before));
    } else if (file.undone.empty()) {
      absent.push_back(path);
    }
    if (file.change.after != file.change.before) {
      changes.push_back(std::move(file.change));
      result.files.push_back(path);
    }
  }
  if (!absent.empty()) {
    result.findings.push_back(absent_from(absent));
  }
  std::vector<Run> left;
  for (const Run& run : record.runs) {
    std::ranges::copy_if(run, std::back_inserter(left.emplace_back()),
                         [&](const Entry& entry) { return !undone.contains(&entry); });
  }
  std::erase_if(left, [](const Run& run) { return run.empty(); });
  commit(project_, changes, {record.runs, stored(project_, changes)}, left);
  remove_state_if_empty(project_);
  return result;
}

}  // namespace gpubuild::patch
