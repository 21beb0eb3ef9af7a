#include "platform/permissions.h"

#include <windows.h>

#include <fmt/format.h>

#include "platform/native.h"

namespace gpubuild {
namespace {

constexpr const char* descriptor_attribute = "security-descriptor";
constexpr SECURITY_INFORMATION owner_and_group = OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION;

// It may come from a journal, so its offsets are checked against its size.
bool is_whole_descriptor(const std::string& bytes) {
  using Check = BOOLEAN(WINAPI*)(const void*, ULONG, SECURITY_INFORMATION);
  const auto check = reinterpret_cast<Check>(reinterpret_cast<void (*)()>(
      GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlValidRelativeSecurityDescriptor")));
  return check != nullptr && check(bytes.data(), static_cast<ULONG>(bytes.size()), 0) != 0;
}

// A file system without ACLs refuses both calls, and only an administrator can give a file away.
void set_descriptor(const std::wstring& path, std::string bytes) {
  if (is_whole_descriptor(bytes)) {
    SetFileSecurityW(path.c_str(), owner_and_group, bytes.data());
    SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, bytes.data());
  }
}

}  // namespace

std::optional<Permissions> permissions_of(const std::string& path) {
  const std::wstring native = native_path(path);
  Permissions permissions{.mode = GetFileAttributesW(native.c_str())};
  if (permissions.mode == INVALID_FILE_ATTRIBUTES) {
    return std::nullopt;
  }
  constexpr SECURITY_INFORMATION wanted = owner_and_group | DACL_SECURITY_INFORMATION;
  DWORD size = 0;
  GetFileSecurityW(native.c_str(), wanted, nullptr, 0, &size);
  if (std::string bytes(size, '\0'); GetFileSecurityW(native.c_str(), wanted, bytes.data(), size, &size)) {
    permissions.attributes[descriptor_attribute] = bytes;
  }
  return permissions;
}

// The file's own ACL, which no folder above it narrows.
Permissions for_owner_alone(Permissions permissions) {
  permissions.mode = FILE_ATTRIBUTE_NORMAL;
  return permissions;
}

Permissions without_privileges(Permissions permissions) {
  return permissions;
}

bool anyone_may_enter(const Permissions& /*folder*/) {
  return true;  // Windows checks only the file at the end of a path
}

bool may_list(const std::string& folder) {
  return open_handle(folder, FILE_LIST_DIRECTORY) != nullptr;
}

std::string folder_identity(const std::string& folder) {
  const FileHandle handle = open_handle(folder, FILE_READ_ATTRIBUTES);
  // NTFS counts, within the index, how often it has been used.
  BY_HANDLE_FILE_INFORMATION info = {};
  return handle && GetFileInformationByHandle(handle.get(), &info)
             ? fmt::format("{}.{}", info.nFileIndexHigh, info.nFileIndexLow)
             : "";
}

void give_to_folders_owner(const std::string& /*path*/) {}  // a new file inherits its folder's ACL

std::error_code calls::create_file(const std::string& path, std::string_view content,
                                   const std::optional<Permissions>& permissions) {
  StdioFile file = open_file(path, "w");
  if (file && permissions && permissions->attributes.contains(descriptor_attribute)) {
    set_descriptor(native_path(path), permissions->attributes.at(descriptor_attribute));
  }
  const std::error_code error =
      errno_unless(file && write_whole(file.get(), content) && std::fclose(file.release()) == 0);
  if (!error && permissions) {
    SetFileAttributesW(native_path(path).c_str(), permissions->mode);
  }
  return error;
}

}  // namespace gpubuild
