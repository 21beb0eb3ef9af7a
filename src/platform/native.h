#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "base/text.h"
#include "platform/console.h"
#include "platform/permissions.h"

// UTF-8 to and from the system's own spelling. For use inside src/platform/ only.
namespace gpubuild {

#ifdef _WIN32
std::wstring to_native(std::string_view text);
std::string from_native(std::wstring_view text);
// For the file functions: a long path gets the prefix that lifts the limit of 260 characters.
std::wstring native_path(const std::string& path);

using FileHandle = std::unique_ptr<void, int (*)(void*)>;
// Of a file or a folder, and in nobody's way. Links are followed unless the flags say otherwise.
FileHandle open_handle(const std::string& path, unsigned long access, unsigned long flags = 0);
#else
inline std::string to_native(std::string_view text) {
  return std::string(text);
}
inline std::string from_native(std::string_view text) {
  return std::string(text);
}
#endif

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using StdioFile = std::unique_ptr<std::FILE, FileCloser>;

// Binary, and not inherited: a child that held a new program open for writing would stop it from starting.
inline StdioFile open_file(const std::string& path, const std::string& mode) {
#ifdef _WIN32
  return StdioFile(_wfopen(native_path(path).c_str(), to_native(mode + "bN").c_str()));
#else
  return StdioFile(std::fopen(path.c_str(), (mode + "e").c_str()));
#endif
}

inline bool write_whole(std::FILE* file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) && std::fflush(file) == 0;
}

inline std::error_code errno_unless(bool succeeded) {
  return succeeded ? std::error_code() : std::error_code(errno, std::generic_category());
}

// Throws Error, as "cannot ACTION PATH: cause".
void check_call(const std::error_code& error, std::string_view action, const std::string& path);
// A new name in the path's folder.
std::string aside_of(const std::string& path);

// False, having written nothing, unless the stream is a Windows console. For use inside src/platform/ only.
bool write_to_console(Stream stream, std::string_view text);

// The system calls behind platform/writing.h. For use inside src/platform/ only.

namespace calls {

std::error_code create_folders(const std::string& path);
std::error_code create_link(const std::string& link, const std::string& target);
std::error_code allow_running(const std::string& path);
std::error_code make_private(const std::string& folder);
std::error_code rename(const std::string& from, const std::string& to);
// As rename, and also onto a read-only file.
std::error_code replace(const std::string& from, const std::string& to);
// Nobody whom the permissions exclude can open it at any moment.
std::error_code create_file(const std::string& path, std::string_view content,
                            const std::optional<Permissions>& permissions);
// Waits until the files, or the folders' lists of names, are on the disk.
std::error_code flush(const Strings& paths);
// A link is removed, never followed.
std::error_code remove_all(const std::string& path);
std::error_code find_temp_folder(std::string& folder);

}  // namespace calls

}  // namespace gpubuild
