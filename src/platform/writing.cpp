#include "platform/writing.h"

#include <fmt/core.h>

#include <cerrno>
#include <random>

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/stdio_file.h"

namespace gpubuild {
namespace {

namespace fs = std::filesystem;

void check(const std::error_code& error, std::string_view action, const std::string& path) {
  if (error) {
    throw Error(fmt::format("cannot {} {}: {}", action, path, error.message()));
  }
}

std::error_code put(const std::string& path, const std::string& mode, std::string_view content) {
  StdioFile file = open_file(path, mode);
  const bool written = file &&
                       (content.empty() || std::fwrite(content.data(), content.size(), 1, file.get()) == 1) &&
                       std::fclose(file.release()) == 0;
  return written ? std::error_code() : std::error_code(errno, std::generic_category());
}

// So that root, as in a container, does not take a user's file. Others cannot give a file away, and need not.
void copy_owner([[maybe_unused]] const std::string& from, [[maybe_unused]] const std::string& to) {
#ifndef _WIN32
  if (struct stat info = {}; stat(from.c_str(), &info) == 0) {
    [[maybe_unused]] const int refused = chown(to.c_str(), info.st_uid, info.st_gid);
  }
#endif
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("gpubuild-{:08x}{:08x}.tmp", random(), random());
}

std::string system_temp_folder() {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error);
  check(error, "use", "the folder for temporary files (TMPDIR or TEMP)");
  return absolute_path(from_native(folder.native()));
}

}  // namespace

void write_file(const std::string& path, std::string_view content) {
  if (kind_of(path) == FileKind::Other) {
    check(put(path, "w", content), "write", path);
    return;
  }
  const std::string target = real_path(absolute_path(path));
  make_folders(parent_of(target));
  const std::string aside = join_path(parent_of(target), unique_name());
  const Uninterrupted whole;
  std::error_code error = put(aside, "w", content);
  if (!error && is_file(target)) {
    copy_owner(target, aside);
    fs::permissions(native_path(aside), fs::status(native_path(target), error).permissions(), error);
  }
  if (!error) {
    fs::rename(native_path(aside), native_path(target), error);
  }
  if (error) {
    std::error_code ignored;
    fs::remove(native_path(aside), ignored);
  }
  check(error, "write", path);
}

void append_file(const std::string& path, std::string_view content) {
  check(put(path, "a", content), "write", path);
}

void make_folders(const std::string& path) {
  std::error_code error;
  if (!is_folder(path)) {
    fs::create_directories(native_path(path), error);
  }
  check(error, "create", path);
}

void make_link(const std::string& link, const std::string& target) {
  if (link_target(link) == target) {
    return;
  }
  make_folders(parent_of(link));
  const std::string aside = join_path(parent_of(link), unique_name());
  std::error_code error;
  fs::create_symlink(native_path(target), native_path(aside), error);
  check(error, "create", link);
  rename_path(aside, link);
}

void make_executable(const std::string& path) {
  std::error_code error;
  fs::permissions(native_path(path), fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add, error);
  check(error, "change", path);
}

void rename_path(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(native_path(from), native_path(to), error);
  check(error, "replace", to);
}

void remove_path(const std::string& path) {
  std::error_code error;
  fs::remove_all(native_path(path), error);
  check(error, "remove", path);
}

TempFolder::TempFolder() : TempFolder(system_temp_folder()) {}

TempFolder::TempFolder(const std::string& parent) : path_(join_path(parent, unique_name())) {
  make_folders(path_);
  std::error_code error;
  fs::permissions(native_path(path_), fs::perms::owner_all, error);
  check(error, "create", path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(native_path(path_), ignored);
}

}  // namespace gpubuild
