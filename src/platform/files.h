#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

// Looking at files. Nothing here changes anything; platform/writing.h does.
namespace gpubuild {

enum class FileKind { Missing, File, Folder, Link, Other };

struct FolderEntry {
  std::string name;
  FileKind kind;  // of the entry itself: a link is a Link
};

// Links are followed, so a broken one is Missing.
FileKind kind_of(const std::string& path);
inline bool is_file(const std::string& path) {
  return kind_of(path) == FileKind::File;
}
inline bool is_folder(const std::string& path) {
  return kind_of(path) == FileKind::Folder;
}
bool is_link(const std::string& path);
bool is_program(const std::string& path);

// Sorted by name; empty if the folder cannot be read.
std::vector<FolderEntry> list_folder(const std::string& folder);
// The paths under `folder` that match a pattern such as "cuda-*/bin". Each part may hold one '*'.
Strings find_paths(const std::string& folder, std::string_view pattern);

// Absolute, with "." and ".." folded away; links stay as they are.
std::string absolute_path(const std::string& path);
// With every link resolved; the path itself if it does not exist.
std::string real_path(const std::string& path);
// What a link holds; empty for anything else.
std::string link_target(const std::string& path);
std::string current_folder();

// Changes whenever the file is replaced or written to. Empty for a missing file.
std::string file_stamp(const std::string& path);
std::optional<std::uint64_t> file_size(const std::string& path);

inline constexpr std::size_t default_read_limit = std::size_t{64} << 20;
// Throws Error naming the path and the cause, also when the file is larger than `limit`.
std::string read_file(const std::string& path, std::size_t limit = default_read_limit);
// Up to `limit` bytes from the start of a regular file; nothing if it cannot be read.
std::optional<std::string> try_read(const std::string& path, std::size_t limit = default_read_limit);

using FileTime = std::int64_t;  // in nanoseconds; comparable only within one process

FileTime file_time_now();
// The earliest time there is, for a missing file.
FileTime time_written(const std::string& path);
// As text that another process can compare.
std::string time_written_text(const std::string& path);
// Before any file that a build could depend on.
FileTime long_ago();
// If that is allowed.
void set_time_written(const std::string& path, FileTime time);
inline void touch(const std::string& path) {
  set_time_written(path, file_time_now());
}

}  // namespace gpubuild
