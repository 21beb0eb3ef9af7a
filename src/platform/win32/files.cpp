#include <windows.h>

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/path.h"
#include "platform/files.h"
#include "platform/native.h"

// Win32 itself, since mingw's std::filesystem knows neither long paths nor junctions and times to the second.
namespace gpubuild {
namespace {

FileHandle open_to_ask(const std::string& path, DWORD flags = 0) {
  return open_handle(path, FILE_READ_ATTRIBUTES, flags);
}

// Symbolic links and junctions stand for another name. OneDrive's files and the Store's aliases do not.
FileKind kind_from(DWORD attributes, DWORD reparse_tag) {
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(reparse_tag)) {
    return FileKind::Link;
  }
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::Folder : FileKind::File;
}

// Calls a function that fills a buffer, or returns the size that it needs.
template <typename Fill>
std::string filled_by(const Fill& fill) {
  std::wstring text(MAX_PATH, L'\0');
  DWORD size = fill(text.data(), static_cast<DWORD>(text.size()));
  if (size >= text.size()) {
    text.resize(size + 1);
    size = fill(text.data(), static_cast<DWORD>(text.size()));
  }
  return from_native(std::wstring_view(text).substr(0, size));
}

}  // namespace

FileHandle open_handle(const std::string& path, unsigned long access, unsigned long flags) {
  HANDLE handle =
      CreateFileW(native_path(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

FileKind kind_of(const std::string& path) {
  if (absolute_path(path).starts_with(R"(\\.\)")) {
    return FileKind::Other;  // NUL, CON or a pipe
  }
  const DWORD attributes = GetFileAttributesW(native_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES ||
      ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && is_link(path) && !open_to_ask(path))) {
    return FileKind::Missing;
  }
  return kind_from(attributes, 0);
}

bool is_link(const std::string& path) {
  const FileHandle file = open_to_ask(path, FILE_FLAG_OPEN_REPARSE_POINT);
  FILE_ATTRIBUTE_TAG_INFO info = {};
  return file && GetFileInformationByHandleEx(file.get(), FileAttributeTagInfo, &info, sizeof info) &&
         kind_from(info.FileAttributes, info.ReparseTag) == FileKind::Link;
}

bool is_program(const std::string& path) {
  return is_file(path);
}

std::vector<FolderEntry> list_folder(const std::string& folder) {
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW found = {};
  HANDLE search = folder.empty()
                      ? INVALID_HANDLE_VALUE
                      : FindFirstFileExW(native_path(join_path(folder, "*")).c_str(), FindExInfoBasic, &found,
                                         FindExSearchNameMatch, nullptr, 0);
  if (search == INVALID_HANDLE_VALUE) {
    return entries;
  }
  do {
    if (std::string name = from_native(found.cFileName); name != "." && name != "..") {
      entries.push_back({std::move(name), kind_from(found.dwFileAttributes, found.dwReserved0)});
    }
  } while (FindNextFileW(search, &found));
  FindClose(search);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::string absolute_path(const std::string& path) {
  const std::wstring wide = to_native(path);
  std::string full = filled_by(
      [&](wchar_t* text, DWORD size) { return GetFullPathNameW(wide.c_str(), size, text, nullptr); });
  if (full.size() > 3 && full.ends_with('\\')) {
    full.pop_back();
  }
  return full.empty() ? path : full;
}

std::string real_path(const std::string& path) {
  const FileHandle file = open_to_ask(path);
  if (!file) {
    return path;
  }
  const std::string real = filled_by(
      [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file.get(), text, size, 0); });
  // A mapped drive keeps its letter: cmd cannot work in a folder that has none.
  const std::string_view on_drive = after(real, R"(\\?\)");
  return is_windows_path(on_drive) ? std::string(on_drive) : absolute_path(path);
}

std::string link_target(const std::string& path) {
  return is_link(path) ? real_path(path) : "";
}

std::string file_stamp(const std::string& path) {
  const FileHandle file = open_to_ask(path);
  FILE_BASIC_INFO times = {};
  BY_HANDLE_FILE_INFORMATION info = {};
  if (!file || !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) ||
      !GetFileInformationByHandle(file.get(), &info)) {
    return kind_of(path) == FileKind::Missing ? "" : "unreadable";
  }
  return fmt::format("{}.{} {}.{} {} {}", info.nFileIndexHigh, info.nFileIndexLow, info.nFileSizeHigh,
                     info.nFileSizeLow, times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart);
}

std::optional<std::uint64_t> file_size(const std::string& path) {
  const FileHandle file = is_file(path) ? open_to_ask(path) : FileHandle(nullptr, CloseHandle);
  LARGE_INTEGER size = {};
  return file && GetFileSizeEx(file.get(), &size) ? std::optional(static_cast<std::uint64_t>(size.QuadPart))
                                                  : std::nullopt;
}

}  // namespace gpubuild
