#include "platform/writing.h"

#include <fmt/format.h>

#include <random>
#include <tuple>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

std::error_code put(const std::string& path, const std::string& mode, std::string_view content) {
  StdioFile file = open_file(path, mode);
  return errno_unless(file && write_whole(file.get(), content) && std::fclose(file.release()) == 0);
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("gpubuild-{:08x}{:08x}.tmp", random(), random());
}

std::string system_temp_folder() {
  std::string folder;
  check_call(calls::find_temp_folder(folder), "use", "the folder for temporary files (TMPDIR or TEMP)");
  return absolute_path(folder);
}

}  // namespace

void check_call(const std::error_code& error, std::string_view action, const std::string& path) {
  if (error) {
    throw Error(fmt::format("cannot {} {}: {}", action, path, error.message()));
  }
}

std::string aside_of(const std::string& path) {
  return join_path(parent_of(path), unique_name());
}

void write_file(const std::string& path, std::string_view content) {
  if (kind_of(path) == FileKind::Other) {
    check_call(put(path, "w", content), "write", path);
    return;
  }
  const std::string target = real_path(absolute_path(path));
  make_folders(parent_of(target));
  const std::string aside = aside_of(target);
  const Uninterrupted whole;
  std::error_code error =
      calls::create_file(aside, content, is_file(target) ? permissions_of(target) : std::nullopt);
  if (!error) {
    error = calls::replace(aside, target);
  }
  if (error) {
    std::ignore = calls::remove_all(aside);
  }
  check_call(error, "write", path);
}

void append_file(const std::string& path, std::string_view content) {
  check_call(put(path, "a", content), "write", path);
}

void append_private_file(const std::string& path, std::string_view content) {
  if (!is_file(path)) {
    make_folders(parent_of(path));
    // If that fails, another process has just made it, or the next call says why.
    std::ignore = calls::create_file(
        path, "",
        host_os == Os::Linux ? permissions_of(parent_of(path)).transform(for_owner_alone) : std::nullopt);
  }
  append_file(path, content);
}

void make_folders(const std::string& path) {
  if (!is_folder(path)) {
    check_call(calls::create_folders(path), "create", path);
  }
}

void make_private_folder(const std::string& path) {
  make_folders(path);
  check_call(calls::make_private(path), "create", path);
}

void make_link(const std::string& link, const std::string& target) {
  if (link_target(link) == target) {
    return;
  }
  make_folders(parent_of(link));
  const std::string aside = aside_of(link);
  check_call(calls::create_link(aside, target), "create", link);
  rename_path(aside, link);
}

void make_executable(const std::string& path) {
  check_call(calls::allow_running(path), "change", path);
}

void rename_path(const std::string& from, const std::string& to) {
  check_call(calls::rename(from, to), "replace", to);
}

void remove_path(const std::string& path) {
  check_call(calls::remove_all(path), "remove", path);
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
