#pragma once

#include <array>
#include <string_view>

namespace gpubuild {

enum class Os { Linux, Windows };

constexpr auto all_values(Os /*type*/) {
  return std::array{Os::Linux, Os::Windows};
}
constexpr std::string_view name_of(Os os) {
  return os == Os::Windows ? "windows" : "linux";
}
constexpr char path_list_separator(Os os) {
  return os == Os::Windows ? ';' : ':';
}
constexpr std::string_view program_suffix(Os os) {
  return os == Os::Windows ? ".exe" : "";
}

}  // namespace gpubuild
