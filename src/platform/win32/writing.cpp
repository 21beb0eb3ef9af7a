#include <windows.h>

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/native.h"

namespace gpubuild::calls {
namespace {

std::error_code error_unless(bool succeeded) {
  return succeeded ? std::error_code()
                   : std::error_code(static_cast<int>(GetLastError()), std::system_category());
}

// Windows neither replaces nor deletes a read-only file. Returns the attributes that it had.
DWORD make_writable(const std::wstring& path) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0) {
    SetFileAttributesW(path.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
  }
  return attributes;
}

}  // namespace

std::error_code create_folders(const std::string& path) {
  const std::string full = absolute_path(path);
  if (const std::string parent = parent_of(full); parent != full && !is_folder(parent)) {
    if (const std::error_code error = create_folders(parent)) {
      return error;
    }
  }
  const std::error_code error = error_unless(CreateDirectoryW(native_path(full).c_str(), nullptr));
  return is_folder(full) ? std::error_code() : error;
}

std::error_code create_link(const std::string& /*link*/, const std::string& /*target*/) {
  return std::make_error_code(std::errc::not_supported);  // it takes a privilege that users lack
}

std::error_code allow_running(const std::string& /*path*/) {
  return {};
}

std::error_code make_private(const std::string& /*folder*/) {
  return {};  // it inherits from TEMP, which is the user's own
}

std::error_code rename(const std::string& from, const std::string& to) {
  // A virus scanner or another reader holds a file for a moment, and that blocks the move.
  for (DWORD pause = 1;; pause *= 2) {
    const std::error_code error = error_unless(
        MoveFileExW(native_path(from).c_str(), native_path(to).c_str(), MOVEFILE_REPLACE_EXISTING));
    if ((error.value() != ERROR_SHARING_VIOLATION && error.value() != ERROR_ACCESS_DENIED) || pause > 500) {
      return error;
    }
    Sleep(pause);
  }
}

std::error_code replace(const std::string& from, const std::string& to) {
  const DWORD attributes = make_writable(native_path(to));
  const std::error_code error = rename(from, to);
  if (error && attributes != INVALID_FILE_ATTRIBUTES) {
    SetFileAttributesW(native_path(to).c_str(), attributes);
  }
  return error;
}

std::error_code flush(const Strings& paths) {
  // Only an administrator can flush a volume. Flushes that wait together share the disk's.
  constexpr std::size_t at_once = 16;
  std::vector<std::error_code> errors(paths.size());
  parallel_for(paths.size(), at_once, [&](std::size_t index) {
    const std::wstring native = native_path(paths[index]);
    const DWORD attributes = make_writable(native);
    const FileHandle file = open_handle(paths[index], FILE_APPEND_DATA);
    // Not every file system flushes a folder.
    errors[index] =
        error_unless((file && FlushFileBuffers(file.get())) || (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0);
    if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) {
      SetFileAttributesW(native.c_str(), attributes);
    }
  });
  const auto failed = std::ranges::find_if(errors, &std::error_code::value);
  return failed == errors.end() ? std::error_code() : *failed;
}

std::error_code remove_all(const std::string& path) {
  const std::wstring native = native_path(path);
  const DWORD attributes = make_writable(native);
  if (attributes == INVALID_FILE_ATTRIBUTES) {
    return {};
  }
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
    return error_unless(DeleteFileW(native.c_str()));
  }
  for (const FolderEntry& entry : is_link(path) ? std::vector<FolderEntry>() : list_folder(path)) {
    [[maybe_unused]] const std::error_code seen_below = remove_all(join_path(path, entry.name));
  }
  return error_unless(RemoveDirectoryW(native.c_str()));
}

std::error_code find_temp_folder(std::string& folder) {
  std::array<wchar_t, MAX_PATH + 1> name{};
  const std::error_code error = error_unless(GetTempPathW(static_cast<DWORD>(name.size()), name.data()) != 0);
  folder = from_native(name.data());
  return error;
}

}  // namespace gpubuild::calls
