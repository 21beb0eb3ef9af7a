#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// UTF-8 to and from the system's own spelling. For use inside src/platform/ only.
namespace gpubuild {

#ifdef _WIN32
std::wstring to_native(std::string_view text);
std::string from_native(std::wstring_view text);
#else
inline std::string to_native(std::string_view text) {
  return std::string(text);
}
inline std::string from_native(std::string_view text) {
  return std::string(text);
}
#endif

inline std::filesystem::path native_path(std::string_view path) {
  return to_native(path);
}

}  // namespace gpubuild
