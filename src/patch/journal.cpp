#include "patch/journal.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "patch/line_diff.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/log.h"
#include "platform/writing.h"
#include "project/folder.h"

// journal.json lists the runs, each a list of files with the hashes of their old and new contents, which are
// kept under blobs/. A run is written there as "pending" before any file changes, and the one write that
// takes it out of "pending" commits it.
namespace gpubuild::patch {
namespace {

constexpr int format_version = 1;

using Content = std::optional<std::string>;

// A hash is empty where the file does not exist.
struct Entry {
  std::string path;
  std::string before;
  std::string after;
};
using Run = std::vector<Entry>;

struct Record {
  std::vector<Run> runs;
  Run pending;
};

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

Content read_content(const std::string& path) {
  return kind_of(path) == FileKind::Missing ? Content() : read_file(path, 2 * default_read_limit);
}

void write_content(const std::string& path, const Content& content) {
  if (content) {
    write_file(path, *content);
  } else if (is_file(path)) {
    remove_path(path);
  }
}

std::string store_blob(const std::string& project, const Content& content) {
  const std::string hash = content ? hash_of(*content) : "";
  if (content) {
    write_file(state_path(project, "blobs/" + hash), *content);
  }
  return hash;
}

Content load_blob(const std::string& project, const std::string& hash) {
  if (hash.empty()) {
    return std::nullopt;
  }
  const bool named_well = std::ranges::all_of(hash, is_word_char);
  Content content = named_well ? read_content(state_path(project, "blobs/" + hash)) : Content();
  if (!content || hash_of(*content) != hash) {
    throw Error(fmt::format("the journal in {} is damaged: its copy {} is missing or altered",
                            join_path(project, ".gpubuild"), hash));
  }
  return content;
}

// JSON holds only UTF-8, and a file's name may be any bytes.
std::string escaped_path(std::string_view path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte >= 128 || c == '%' ? fmt::format("%{:03}", byte) : std::string(1, c);
  }
  return text;
}

std::string unescaped_path(std::string_view text) {
  std::string path;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::optional<int> byte = text[at] == '%' ? parse_int(text.substr(at + 1, 3)) : std::nullopt;
    path += byte ? static_cast<char>(*byte) : text[at];
    at += byte ? 3 : 0;
  }
  return path;
}

Record load_record(const std::string& project) {
  const std::string path = state_path(project, "journal.json");
  if (!is_file(path)) {
    return {};
  }
  const auto read_run = [](const Json& files) {
    Run run;
    for (const Json& file : files) {
      run.push_back(
          {unescaped_path(file.at("path").get<std::string>()), file.at("before"), file.at("after")});
    }
    return run;
  };
  const Json json = parse_json(read_file(path), path);
  try {
    if (json.at("version") != format_version) {
      throw Error(
          fmt::format("{} has format {}, and this gpubuild reads format {}; use the release that wrote it",
                      path, json.at("version").dump(), format_version));
    }
    Record record{.pending = read_run(json.at("pending"))};
    for (const Json& run : json.at("runs")) {
      record.runs.push_back(read_run(run));
    }
    return record;
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}", path, error.what()));
  }
}

void save_record(const std::string& project, const Record& record) {
  std::set<std::string> blobs;
  const auto run_json = [&](const Run& run) {
    Json files = Json::array();
    for (const Entry& entry : run) {
      files.push_back({{"path", escaped_path(entry.path)}, {"before", entry.before}, {"after", entry.after}});
      blobs.insert({entry.before, entry.after});
    }
    return files;
  };
  Json json = {{"version", format_version}, {"pending", run_json(record.pending)}, {"runs", Json::array()}};
  for (const Run& run : record.runs) {
    json["runs"].push_back(run_json(run));
  }
  const std::string path = state_path(project, "journal.json");
  write_content(path, blobs.empty() ? Content() : json_text(json));
  const std::string folder = state_path(project, "blobs");
  for (const FolderEntry& blob : list_folder(folder)) {
    if (!blobs.contains(blob.name)) {
      remove_path(join_path(folder, blob.name));
    }
  }
}

// `current` without the change from `before` to `after`. False if the user has since changed the same lines.
bool undo(const Content& before, const Content& after, Content& current) {
  if (current == after || current == before) {
    current = before;
    return true;
  }
  Content merged = before && after && current ? merge_changes(*after, *before, *current) : Content();
  if (merged) {
    current = merged;
  }
  return merged.has_value();
}

void roll_back(const std::string& project, Record record) {
  Run left;
  for (const Entry& entry : record.pending) {
    const std::string path = project_path(project, entry.path);
    for (const std::string& aside : find_paths(parent_of(path), "gpubuild-*.tmp")) {
      write_content(aside, std::nullopt);
    }
    const Content current = read_content(path);
    Content restored = current;
    if (!undo(load_blob(project, entry.before), load_blob(project, entry.after), restored)) {
      left.push_back(entry);
    } else if (restored != current) {
      write_content(path, restored);
    }
  }
  record.pending.clear();
  if (!left.empty()) {
    record.runs.push_back(left);
  }
  save_record(project, record);
}

Run stored(const std::string& project, const std::vector<FileChange>& changes) {
  Run run;
  for (const FileChange& change : changes) {
    project_path(project, change.path);
    run.push_back({change.path, store_blob(project, change.before), store_blob(project, change.after)});
  }
  return run;
}

// Makes the changes and replaces the list of runs, or does neither.
void commit(const std::string& project, const std::vector<FileChange>& changes, Record record,
            const std::vector<Run>& runs) {
  const Uninterrupted whole;
  save_record(project, record);
  try {
    for (const FileChange& change : changes) {
      write_content(project_path(project, change.path), change.after);
    }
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
}

// With nothing left to keep, the project is as it was before the first patch.
void remove_state_if_empty(const std::string& project) {
  const std::string folder = parent_of(state_path(project, "lock"));
  const auto is_scaffolding = [](const FolderEntry& entry) {
    return entry.name == "lock" || entry.name == ".gitignore" || entry.name == "blobs";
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
  if (Record record = load_record(project_); !record.pending.empty()) {
    log::progress("Undoing an earlier patch that was cut short");
    const Uninterrupted whole;
    roll_back(project_, std::move(record));
  }
}

bool Journal::exists(const std::string& project) {
  return is_file(join_path(project, ".gpubuild/journal.json"));
}

bool Journal::is_unfinished(const std::string& project) {
  return exists(project) && !load_record(project).pending.empty();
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

Reverted Journal::revert() const {
  Record record = load_record(project_);
  std::map<std::string, Run> histories;  // newest first
  for (const Run& run : record.runs) {
    for (const Entry& entry : run) {
      histories[entry.path].insert(histories[entry.path].begin(), entry);
    }
  }
  Reverted result;
  std::vector<FileChange> changes;
  for (const auto& [path, history] : histories) {
    const Content current = read_content(project_path(project_, path));
    Content restored = current;
    if (std::ranges::all_of(history, [&](const Entry& entry) {
          return undo(load_blob(project_, entry.before), load_blob(project_, entry.after), restored);
        })) {
      if (restored != current) {
        changes.push_back({path, current, restored});
        result.files.push_back(path);
      }
      continue;
    }
    const std::string& original = history.back().before;
    result.findings.push_back(
        {.id = "revert-conflict",
         .message = current ? "the file was left as it is, because later edits overlap the patch"
                            : "the file was left out, because it has been removed since the patch",
         .fix = original.empty()
                    ? "the patch made this file; remove it if you no longer need it"
                    : fmt::format(
                          "undo those edits and revert again, or take what you need from the original: {}",
                          state_path(project_, "blobs/" + original)),
         .file = path});
  }
  std::vector<Run> left = record.runs;
  for (Run& run : left) {
    std::erase_if(run, [&](const Entry& entry) {
      return !std::ranges::contains(result.findings, entry.path, &Finding::file);
    });
  }
  std::erase_if(left, [](const Run& run) { return run.empty(); });
  record.pending = stored(project_, changes);
  commit(project_, changes, std::move(record), left);
  remove_state_if_empty(project_);
  return result;
}

}  // namespace gpubuild::patch
