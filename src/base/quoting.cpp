#include "base/quoting.h"

#include <algorithm>

namespace gpubuild {

bool is_plain_path(std::string_view path) {
  return std::ranges::all_of(path,
                             [](char c) { return is_word_char(c) || std::string_view("/.+-@").contains(c); });
}

std::string quote_for_sh(std::string_view word) {
  const auto is_plain = [](char c) { return is_word_char(c) || std::string_view("+,-./:=@").contains(c); };
  if (!word.empty() && !word.starts_with('=') && std::ranges::all_of(word, is_plain)) {
    return std::string(word);
  }
  return "'" + replace_all(word, "'", "'\\''") + "'";
}

std::string quote_for_windows_program(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (char c : word) {
    if (c == '"') {
      quoted.append(backslashes + 1, '\\');
    }
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::string command_line(const Strings& words, Os os) {
  Strings quoted;
  for (const std::string& word : words) {
    quoted.push_back(os == Os::Windows ? quote_for_windows_program(word) : quote_for_sh(word));
  }
  return join(quoted, " ");
}

}  // namespace gpubuild
