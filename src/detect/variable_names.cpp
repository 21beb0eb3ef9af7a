#include "detect/variable_names.h"

namespace gpubuild {

std::string unquoted(const Variables& variables, const std::string& name) {
  const std::string value = variables.get(name);
  return variables.os() == Os::Windows ? replace_all(trim(value), "\"", "") : value;
}

Strings option_words(std::string_view options) {
  Strings words(1);
  bool quoted = false;
  for (char c : options) {
    quoted = quoted != (c == '"');
    if (quoted || !is_space(c)) {
      words.back() += c;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

NvccFlags parse_nvcc_flags(std::string_view flags) {
  NvccFlags parsed;
  bool value_follows = false;
  for (std::string_view word : option_words(flags)) {
    const std::string_view option = before(word, "=");
    if (value_follows || option == "-ccbin" || option == "--compiler-bindir") {
      parsed.host_compiler = replace_all(value_follows ? word : after(word, "="), "\"", "");
      value_follows = !value_follows && option == word;
    } else {
      parsed.others.emplace_back(word);
    }
  }
  return parsed;
}

std::string compiler_named_by(std::string_view variable, std::string_view value) {
  return variable.ends_with("_FLAGS") ? parse_nvcc_flags(value).host_compiler : std::string(value);
}

}  // namespace gpubuild
