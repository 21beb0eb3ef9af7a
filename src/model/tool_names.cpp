#include "model/tool_names.h"

#include <array>

#include "base/path.h"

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

std::optional<CompilerNames> compiler_names(std::string_view name) {
  struct Drivers {
    CompilerKind kind;
    std::string_view c;
    std::string_view cxx;
  };
  static constexpr std::array<Drivers, 3> all{{{CompilerKind::Clang, "clang", "clang++"},
                                               {CompilerKind::Gcc, "gcc", "g++"},
                                               {CompilerKind::Gcc, "cc", "c++"}}};
  const std::string_view stem = name.substr(0, name.find_last_not_of("-.0123456789") + 1);
  const std::string_view prefix = stem.substr(0, stem.rfind('-') + 1);
  const std::string_view driver = stem.substr(prefix.size());
  for (const Drivers& drivers : all) {
    if (driver == drivers.c || driver == drivers.cxx) {
      const auto spelled = [&](std::string_view middle) {
        return std::string(prefix).append(middle).append(name.substr(stem.size()));
      };
      return CompilerNames{drivers.kind, std::string(prefix), spelled(drivers.c), spelled(drivers.cxx)};
    }
  }
  return std::nullopt;
}

bool is_native_prefix(std::string_view prefix, std::string_view processor) {
  return prefix.empty() ||
         (prefix.starts_with(processor) && prefix.contains("-linux-") && !prefix.contains("musl"));
}

bool is_compiler_overlay(std::string_view folder) {
  return file_name(folder) == compiler_overlay_name;
}

}  // namespace gpubuild
