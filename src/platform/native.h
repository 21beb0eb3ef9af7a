#pragma once

#include <string>
#include <string_view>

// UTF-8 to and from the system's own spelling. For use inside src/platform/ only.
namespace gpubuild {

#ifdef _WIN32
std::wstring to_native(std::string_view text);
std::string from_native(std::wstring_view text);
// For the file functions: a long path gets the prefix that lifts the limit of 260 characters.
std::wstring native_path(const std::string& path);
#else
inline std::string to_native(std::string_view text) {
  return std::string(text);
}
inline std::string from_native(std::string_view text) {
  return std::string(text);
}
#endif

}  // namespace gpubuild
