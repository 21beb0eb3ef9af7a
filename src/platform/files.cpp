#include "platform/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "base/error.h"
#include "base/path.h"
#include "platform/stdio_file.h"

namespace gpubuild {
namespace {

namespace fs = std::filesystem;

FileKind kind_of_entry(const fs::directory_entry& entry) {
  std::error_code ignored;
  if (entry.is_symlink(ignored)) {
    return FileKind::Link;
  }
  if (entry.is_directory(ignored)) {
    return FileKind::Folder;
  }
  return entry.is_regular_file(ignored) ? FileKind::File : FileKind::Other;
}

// Sizes are only a hint: files under /proc report none.
std::optional<std::string> read_start(const std::string& path, std::size_t limit) {
  const std::uint64_t expected = file_size(path).value_or(0);
  const StdioFile file = open_file(path, "r");
  if (!file) {
    return std::nullopt;
  }
  std::string bytes;
  std::size_t filled = 0;
  for (std::uint64_t room = std::max<std::uint64_t>(expected + 1, 4096);
       filled == bytes.size() && filled < limit; room *= 2) {
    bytes.resize(static_cast<std::size_t>(std::min<std::uint64_t>(room, limit)));
    filled += std::fread(bytes.data() + filled, 1, bytes.size() - filled, file.get());
    if (std::ferror(file.get()) != 0) {
      return std::nullopt;
    }
  }
  bytes.resize(filled);
  return bytes;
}

bool matches(std::string_view name, std::string_view pattern) {
  const std::string_view head = before(pattern, "*");
  return name.starts_with(head) && name.substr(head.size()).ends_with(after(pattern, "*"));
}

}  // namespace

FileKind kind_of(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(native_path(path), error);
  if (error || !fs::exists(status)) {
    return FileKind::Missing;
  }
  if (fs::is_directory(status)) {
    return FileKind::Folder;
  }
  return fs::is_regular_file(status) ? FileKind::File : FileKind::Other;
}

bool is_link(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(native_path(path), ignored);
}

bool is_program(const std::string& path) {
#ifdef _WIN32
  return is_file(path);
#else
  return access(path.c_str(), X_OK) == 0 && is_file(path);
#endif
}

std::vector<FolderEntry> list_folder(const std::string& folder) {
  std::vector<FolderEntry> entries;
  std::error_code error;
  for (fs::directory_iterator at(native_path(folder), error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    entries.push_back({from_native(at->path().filename().native()), kind_of_entry(*at)});
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

Strings find_paths(const std::string& folder, std::string_view pattern) {
  Strings found{folder};
  for (std::string_view part : split(pattern, "/")) {
    Strings deeper;
    for (const std::string& parent : found) {
      if (!contains(part, "*")) {
        deeper.push_back(join_path(parent, part));
        continue;
      }
      for (const FolderEntry& entry : list_folder(parent)) {
        if (matches(entry.name, part)) {
          deeper.push_back(join_path(parent, entry.name));
        }
      }
    }
    found = std::move(deeper);
  }
  std::erase_if(found, [](const std::string& path) { return kind_of(path) == FileKind::Missing; });
  return found;
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path full = fs::absolute(native_path(path), error).lexically_normal();
  return error ? path : from_native((full.has_filename() ? full : full.parent_path()).native());
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(native_path(path), error);
  return error ? path : from_native(real.native());
}

std::string link_target(const std::string& path) {
  std::error_code ignored;
  return from_native(fs::read_symlink(native_path(path), ignored).native());
}

std::string current_folder() {
  return absolute_path(".");
}

std::string file_stamp(const std::string& path) {
#ifdef _WIN32
  std::error_code error;
  const auto time = fs::last_write_time(native_path(path), error);
  return error ? "" : fmt::format("{} {}", file_size(path).value_or(0), time.time_since_epoch().count());
#else
  // The change time too: package managers set the modification time to the package's.
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) {
    return "";
  }
  return fmt::format("{} {} {}.{} {}.{}", info.st_ino, info.st_size, info.st_mtim.tv_sec,
                     info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
#endif
}

std::optional<std::uint64_t> file_size(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(native_path(path), error);
  return error ? std::nullopt : std::optional(size);
}

std::string read_file(const std::string& path, std::size_t limit) {
  const auto refuse_above_limit = [&](std::uint64_t size) {
    if (size > limit) {
      throw Error(fmt::format("cannot read {}: it is larger than the limit of {} MB", path, limit >> 20));
    }
  };
  refuse_above_limit(file_size(path).value_or(0));
  std::optional<std::string> bytes = read_start(path, limit + 1);
  if (!bytes) {
    throw Error(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
  refuse_above_limit(bytes->size());
  return std::move(*bytes);
}

std::optional<std::string> try_read(const std::string& path, std::size_t limit) {
  return is_file(path) ? read_start(path, limit) : std::nullopt;
}

}  // namespace gpubuild
