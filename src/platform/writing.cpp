#include "platform/writing.h"

#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <tuple>

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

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

std::string unique_name() {
  std::random_device random;
  return fmt::format("gpubuild-{:08x}{:08x}.tmp", random(), random());
}

std::string system_temp_folder() {
  std::string folder;
  check(calls::find_temp_folder(folder), "use", "the folder for temporary files (TMPDIR or TEMP)");
  return absolute_path(folder);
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
  if (!error) {
    error = calls::replace_keeping_permissions(aside, target);
  }
  if (error) {
    std::ignore = calls::remove_all(aside);
  }
  check(error, "write", path);
}

void append_file(const std::string& path, std::string_view content) {
  check(put(path, "a", content), "write", path);
}

void make_folders(const std::string& path) {
  if (!is_folder(path)) {
    check(calls::create_folders(path), "create", path);
  }
}

void make_private_folder(const std::string& path) {
  make_folders(path);
  check(calls::make_private(path), "create", path);
}

void make_link(const std::string& link, const std::string& target) {
  if (link_target(link) == target) {
    return;
  }
  make_folders(parent_of(link));
  const std::string aside = join_path(parent_of(link), unique_name());
  check(calls::create_link(aside, target), "create", link);
  rename_path(aside, link);
}

void make_executable(const std::string& path) {
  check(calls::allow_running(path), "change", path);
}

void rename_path(const std::string& from, const std::string& to) {
  check(calls::rename(from, to), "replace", to);
}

void remove_path(const std::string& path) {
  check(calls::remove_all(path), "remove", path);
}

TempFolder::TempFolder() : TempFolder(system_temp_folder()) {}

TempFolder::TempFolder(const std::string& parent) : path_(join_path(parent, unique_name())) {
  make_private_folder(path_);
  hold_interrupts();
}

TempFolder::~TempFolder() {
  std::ignore = calls::remove_all(path_);
  release_interrupts();
}

}  // namespace gpubuild
