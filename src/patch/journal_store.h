#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/permissions.h"

// The journal's files. journal.json lists the runs, each a list of files with the hashes of their old and new
// contents, which are kept under blobs/.
namespace gpubuild::patch {

using Content = std::optional<std::string>;  // none for a missing file

// Each but the path names a blob, or is empty.
struct Entry {
  std::string path;
  std::string before;
  std::string after;
  std::string permissions;  // those from before, if the run removed the file or gave it others
};
using Run = std::vector<Entry>;

// A run is "pending" before any file changes, and the one write that takes it out of there commits it.
struct Record {
  std::vector<Run> runs;
  Run pending;
};

Content read_content(const std::string& path);
std::string blob_name(const Content& content);
std::string blob_path(const std::string& project, const std::string& name);
// Throws Error if it is missing or altered.
Content load_blob(const std::string& project, const std::string& name);
void remove_blobs_but(const std::set<std::string>& kept, const std::string& folder);

std::string permissions_blob(const Permissions& permissions);
std::optional<Permissions> load_permissions(const std::string& project, const std::string& name);

bool has_record(const std::string& project);
// Throws Error if it is damaged, or of another format.
Record load_record(const std::string& project);
// Also removes the blobs that it does not name. It is on the disk on return.
void save_record(const std::string& project, const Record& record);

}  // namespace gpubuild::patch
