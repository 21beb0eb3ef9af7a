#include "platform/permissions.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/path.h"
#include "platform/files.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

constexpr const char* acl_attribute = "system.posix_acl_access";

// The others belong to a security module, which may refuse them.
bool is_owners_to_set(std::string_view attribute) {
  return attribute.starts_with("user.") || attribute.starts_with("system.");
}

// Calls a function that fills a buffer, or returns the size that it needs.
template <typename Fill>
std::optional<std::string> attribute_bytes(const Fill& fill) {
  const ssize_t needed = fill(nullptr, 0);
  std::string bytes(static_cast<std::size_t>(std::max<ssize_t>(needed, 0)), '\0');
  return needed == 0 || (needed > 0 && fill(bytes.data(), bytes.size()) == needed) ? std::optional(bytes)
                                                                                   : std::nullopt;
}

bool set_permissions(int file, const Permissions& permissions) {
  // Only root can give a file away, and only a member can give it to a group.
  const bool has_its_group = fchown(file, permissions.owner, permissions.group) == 0 ||
                             fchown(file, static_cast<uid_t>(-1), permissions.group) == 0;
  fremovexattr(file, acl_attribute);  // the folder's default
  // The ACL after `user.`, since it may take away the right to set those.
  for (const auto& [name, value] : std::views::reverse(permissions.attributes)) {
    if (fsetxattr(file, name.c_str(), value.data(), value.size(), 0) != 0 && is_owners_to_set(name)) {
      return false;
    }
  }
  const mode_t as_for_anyone = (permissions.mode & ~mode_t{S_IRWXG}) | (permissions.mode & S_IRWXO) << 3;
  return fchmod(file, has_its_group ? permissions.mode : as_for_anyone) == 0;
}

void give_away(const std::string& path, const struct stat& to) {
  struct stat info = {};
  // A file with a second name may be anybody's.
  if (lstat(path.c_str(), &info) != 0 || (!S_ISDIR(info.st_mode) && info.st_nlink > 1)) {
    return;
  }
  if (S_ISDIR(info.st_mode)) {
    for (const FolderEntry& entry : list_folder(path)) {
      give_away(join_path(path, entry.name), to);
    }
  }
  if (info.st_uid == 0) {
    [[maybe_unused]] const int refused = lchown(path.c_str(), to.st_uid, to.st_gid);
  }
}

}  // namespace

std::optional<Permissions> permissions_of(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) {
    return std::nullopt;
  }
  Permissions permissions{info.st_uid, info.st_gid, info.st_mode & ALLPERMS};
  const std::string names = attribute_bytes([&](char* bytes, std::size_t size) {
                              return listxattr(path.c_str(), bytes, size);
                            }).value_or("");
  for (const std::string_view listed : split(names, {"\0", 1})) {
    const std::string name(listed);
    const std::optional<std::string> value = attribute_bytes(
        [&](char* bytes, std::size_t size) { return getxattr(path.c_str(), name.c_str(), bytes, size); });
    // These vouch for the old content.
    if (value && name != "security.capability" && name != "security.ima" && name != "security.evm") {
      permissions.attributes[name] = *value;
    }
  }
  return permissions;
}

Permissions for_owner_alone(Permissions permissions) {
  permissions.mode = S_IRUSR | S_IWUSR;
  permissions.attributes.clear();
  return permissions;
}

Permissions without_privileges(Permissions permissions) {
  permissions.mode &= ACCESSPERMS;
  std::erase_if(permissions.attributes, [](const auto& each) { return !is_owners_to_set(each.first); });
  return permissions;
}

bool anyone_may_enter(const Permissions& folder) {
  return (folder.mode & S_IXOTH) != 0 && (folder.mode & S_IXGRP) != 0 &&
         !folder.attributes.contains(acl_attribute);
}

bool may_list(const std::string& folder) {
  return access(folder.c_str(), R_OK) == 0;
}

std::string folder_identity(const std::string& folder) {
  // The time of birth too: a new folder often gets the number of one that was just removed.
  struct statx info = {};
  return statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &info) == 0
             ? fmt::format("{} {}.{}", +info.stx_ino, +info.stx_btime.tv_sec, +info.stx_btime.tv_nsec)
             : "";
}

void give_to_folders_owner(const std::string& path) {
  if (struct stat folder = {};
      geteuid() == 0 && stat(parent_of(path).c_str(), &folder) == 0 && folder.st_uid != 0) {
    give_away(path, folder);
  }
}

std::error_code calls::create_file(const std::string& path, std::string_view content,
                                   const std::optional<Permissions>& permissions) {
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions ? 0600 : 0666);
  StdioFile file(descriptor < 0 ? nullptr : fdopen(descriptor, "w"));
  const bool created = file && write_whole(file.get(), content) &&
                       (!permissions || set_permissions(descriptor, *permissions)) &&
                       std::fclose(file.release()) == 0;
  return errno_unless(created);
}

}  // namespace gpubuild
