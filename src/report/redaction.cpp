#include "report/redaction.h"

#include <algorithm>

#include "base/path.h"

namespace gpubuild {
namespace {

// Names occur in paths and sentences. A JSON key or a bare value that happens to be the same word, such as
// "root" or "linux", is part of the document's format and stays.
std::string hide_name(std::string_view text, std::string_view name, std::string_view replacement) {
  if (std::ranges::all_of(name, is_digit)) {
    return replace_all(text, "/" + std::string(name) + "/",
                       name.empty() ? "//" : "/" + std::string(replacement) + "/");
  }
  const std::string folded = to_lower(text);
  const std::string wanted = to_lower(name);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = folded.find(wanted, at)) != std::string::npos; at += name.size()) {
    const std::size_t end = at + name.size();
    const char previous = at > 0 ? text[at - 1] : ' ';
    const char next = end < text.size() ? text[end] : ' ';
    const bool in_word = is_letter(previous) || is_digit(previous) || is_letter(next) || is_digit(next);
    const std::string_view rest = text.substr(end, 40);
    const bool in_key =
        rest.substr(std::min(rest.size(), rest.find_first_not_of("_abcdefghijklmnopqrstuvwxyz")))
            .starts_with("\":");
    const bool is_bare_value = (previous == '"' && next == '"') || text.substr(0, at).ends_with("\": ");
    if (!in_word && !in_key && !is_bare_value) {
      result.append(text.substr(copied, at - copied)).append(replacement);
      copied = end;
    }
  }
  return result.append(text.substr(copied));
}

}  // namespace

std::string redact(std::string_view text, const Variables& environment, std::string_view host) {
  std::string result(text);
  for (const char* home : {"HOME", "USERPROFILE"}) {
    result = hide_name(result, file_name(environment.get(home)), "USER");
  }
  for (const char* user : {"USER", "LOGNAME", "USERNAME"}) {
    result = hide_name(result, environment.get(user), "USER");
  }
  return hide_name(hide_name(result, host, "HOST"), before(host, "."), "HOST");
}

}  // namespace gpubuild
