#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "platform/files.h"
#include "platform/native.h"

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

}  // namespace

FileKind kind_of(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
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
  return fs::is_symlink(path, ignored);
}

bool is_program(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && is_file(path);
}

std::vector<FolderEntry> list_folder(const std::string& folder) {
  std::vector<FolderEntry> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    entries.push_back({at->path().filename().native(), kind_of_entry(*at)});
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path full = fs::absolute(path, error).lexically_normal();
  return error ? path : (full.has_filename() ? full : full.parent_path()).native();
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.native();
}

std::string link_target(const std::string& path) {
  std::error_code ignored;
  return fs::read_symlink(path, ignored).native();
}

std::string file_stamp(const std::string& path) {
  // The change time too: package managers set the modification time to the package's.
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) {
    return "";
  }
  return fmt::format("{} {} {}.{} {}.{}", info.st_ino, info.st_size, info.st_mtim.tv_sec,
                     info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}

std::optional<std::uint64_t> file_size(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  return error ? std::nullopt : std::optional(size);
}

namespace calls {

namespace fs = std::filesystem;

std::error_code create_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error;
}

std::error_code create_link(const std::string& link, const std::string& target) {
  std::error_code error;
  fs::create_symlink(target, link, error);
  return error;
}

std::error_code allow_running(const std::string& path) {
  std::error_code error;
  fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add, error);
  return error;
}

std::error_code make_private(const std::string& folder) {
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  return error;
}

std::error_code rename(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return error;
}

std::error_code replace(const std::string& from, const std::string& to) {
  return rename(from, to);
}

std::error_code flush(const Strings& paths) {
  // syncfs waits for other programs' writes too, which is still quicker than a long row of fsyncs.
  constexpr std::size_t most_one_by_one = 32;
  std::set<dev_t> flushed;
  for (const std::string& path : paths) {
    struct stat info = {};
    if (stat(path.c_str(), &info) == 0 && flushed.contains(info.st_dev)) {
      continue;
    }
    const StdioFile file = open_file(path, "r");
    const bool at_once = paths.size() > most_one_by_one;
    // EINVAL: the file system has no way to, as some that are shared with a container's host.
    if (!file || ((at_once ? syncfs : fsync)(fileno(file.get())) != 0 && errno != EINVAL)) {
      return errno_unless(false);
    }
    if (at_once) {
      flushed.insert(info.st_dev);
    }
  }
  return {};
}

std::error_code remove_all(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return error;
}

std::error_code find_temp_folder(std::string& folder) {
  std::error_code error;
  folder = fs::temp_directory_path(error).native();
  return error;
}

}  // namespace calls

}  // namespace gpubuild
