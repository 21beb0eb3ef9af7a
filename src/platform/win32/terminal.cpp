#include <windows.h>

#include <fmt/format.h>

#include "base/error.h"
#include "platform/files.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::Out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

}  // namespace

bool is_windows_console(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool write_to_console(Stream stream, std::string_view text) {
  if (!is_windows_console(stream)) {
    return false;
  }
  const std::wstring wide = to_native(text);
  DWORD written = 0;
  return WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()), &written, nullptr) !=
         0;
}

std::string in_console_encoding(std::string_view text) {
  const UINT page = GetConsoleOutputCP() != 0 ? GetConsoleOutputCP() : GetOEMCP();
  if (page == CP_UTF8) {
    return std::string(text);
  }
  const std::wstring wide = to_native(text);
  std::string bytes(wide.size() * 4, '\0');
  BOOL lost = FALSE;
  bytes.resize(WideCharToMultiByte(page, WC_NO_BEST_FIT_CHARS, wide.data(), static_cast<int>(wide.size()),
                                   bytes.data(), static_cast<int>(bytes.size()), nullptr, &lost));
  if (lost || bytes.empty() != text.empty()) {
    throw Error(
        fmt::format("the settings hold a character that the console's code page {} lacks; run `chcp 65001` "
                    "first, or use `gpubuild run` or PowerShell",
                    page));
  }
  return bytes;
}

std::wstring to_native(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), wide.data(), size));
  return wide;
}

std::string from_native(std::wstring_view text) {
  const int size = static_cast<int>(text.size());
  std::string bytes(text.size() * 3, '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                   size * 3, nullptr, nullptr));
  return bytes;
}

std::wstring native_path(const std::string& path) {
  constexpr std::size_t longest_folder = MAX_PATH - 13;  // CreateDirectory leaves room for an 8.3 name
  const std::string full = absolute_path(path);
  if (full.size() < longest_folder || full.starts_with(R"(\\?\)")) {
    return to_native(path);
  }
  return to_native(full.starts_with(R"(\\)") ? R"(\\?\UNC)" + full.substr(1) : R"(\\?\)" + full);
}

}  // namespace gpubuild
