#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "platform/writing_calls.h"

namespace gpubuild::calls {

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

std::error_code replace_keeping_permissions(const std::string& from, const std::string& to) {
  std::error_code error;
  if (struct stat info = {}; stat(to.c_str(), &info) == 0 && S_ISREG(info.st_mode)) {
    // So that root, as in a container, does not take a user's file. Others cannot give one away, and need
    // not.
    [[maybe_unused]] const int refused = chown(from.c_str(), info.st_uid, info.st_gid);
    fs::permissions(from, fs::status(to, error).permissions(), error);
  }
  return error ? error : rename(from, to);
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

}  // namespace gpubuild::calls
