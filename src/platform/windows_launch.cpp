#include "platform/windows_launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/path.h"
#include "base/quoting.h"

namespace gpubuild {
namespace {

std::string extension_of(std::string_view path) {
  return to_lower(path.substr(path.size() - std::min<std::size_t>(path.size(), 4)));
}

}  // namespace

Strings program_spellings(const std::string& path, const Variables& environment) {
  const Strings startable{".com", ".exe", ".bat", ".cmd"};
  if (environment.os() != Os::Windows || std::ranges::contains(startable, extension_of(path))) {
    return {path};
  }
  Strings spellings;
  for (const std::string& extension : environment.has("PATHEXT") ? environment.list("PATHEXT") : startable) {
    if (std::ranges::contains(startable, to_lower(extension))) {
      spellings.push_back(path + to_lower(extension));
    }
  }
  return spellings;
}

std::string batch_call(const Strings& words) {
  const auto is_plain = [](char c) { return is_word_char(c) || std::string_view("+-./:=\\").contains(c); };
  Strings quoted;
  for (const std::string& word : words) {
    if (word.find_first_of("\"\r\n") != std::string::npos) {
      throw Error(fmt::format("cmd cannot pass a quote or a line break to {}: {}", words.front(), word));
    }
    const bool bare = !quoted.empty() && !word.empty() && std::ranges::all_of(word, is_plain);
    quoted.push_back(bare ? word : '"' + replace_all(word, "%", fmt::format("%{}%", percent_variable)) + '"');
  }
  return join(quoted, " ");
}

std::string windows_command_line(const Strings& words, const std::string& cmd) {
  const std::string extension = extension_of(words.front());
  if (extension == ".bat" || extension == ".cmd") {
    return fmt::format(R"({} /d /e:on /v:off /s /c "{}")", quote_for_windows_program(cmd), batch_call(words));
  }
  // cmd knows no backslash escapes: it takes the rest of its line as it is, less the outer quotes.
  if (to_lower(file_name(words.front())) == "cmd.exe" && words.size() > 2 &&
      std::ranges::contains(Strings{"/c", "/k"}, to_lower(words[words.size() - 2])) &&
      words.back().contains('"')) {
    return fmt::format(R"({} "{}")", command_line({words.begin(), words.end() - 1}, Os::Windows),
                       words.back());
  }
  return command_line(words, Os::Windows);
}

}  // namespace gpubuild
