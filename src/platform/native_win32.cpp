#include <windows.h>

#include "platform/files.h"
#include "platform/native.h"

namespace gpubuild {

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
