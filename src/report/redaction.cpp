#include "report/redaction.h"

#include "base/path.h"

namespace gpubuild {
namespace {

// Whole words only, and never a JSON key: a user called "root" must not rename the field "root".
std::string hide_name(std::string_view text, std::string_view name, std::string_view replacement) {
  const std::string folded = to_lower(text);
  const std::string wanted = to_lower(name);
  const auto is_name_char = [](char c) { return is_letter(c) || is_digit(c); };
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; !name.empty() && (at = folded.find(wanted, at)) != std::string::npos;
       at += name.size()) {
    const std::string_view rest = text.substr(at + name.size());
    const char previous = at > 0 ? text[at - 1] : ' ';
    const bool in_word = is_name_char(previous) || (!rest.empty() && is_name_char(rest.front()));
    const bool in_key =
        rest.substr(std::min(rest.size(), rest.find_first_not_of("_abcdefghijklmnopqrstuvwxyz")))
            .starts_with("\":");
    if (!in_word && !in_key) {
      result.append(text.substr(copied, at - copied)).append(replacement);
      copied = at + name.size();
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
