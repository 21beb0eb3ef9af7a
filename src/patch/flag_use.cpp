#include "patch/flag_use.h"

#include <algorithm>
#include <set>

#include "patch/script_flags.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

bool names_compiler(std::string_view word) {
  return word.contains('$') ||
         contains_any(to_lower(word), {"cc", "++", "clang", "cmake", "make", "libtool"}) || word == "cl" ||
         word.ends_with("cl.exe");
}

// As in `x in flags`, `flags[1]` and `flags.remove(x)`.
bool is_looked_into(const Source& source, int name) {
  const int after = source[name + 1] == "[" && source.is_string(name + 2) ? source.next(name + 1) : name + 1;
  const bool is_loop = source.is_any(name - 3, {"for", ","});
  return (source[name - 1] == "in" && !is_loop) || (source[after] == "[" && !source.is_string(after + 1)) ||
         (source[after] == "." && source.is_any(after + 1, {"remove", "index", "pop", "count", "insert"}));
}

FlagUse use_in_python(const Source& source, int token) {
  FlagUse use = FlagUse::PassedOn;
  std::set<std::string_view> followed;
  for (std::vector<int> pending{token}; !pending.empty();) {
    int value = pending.back();
    pending.pop_back();
    bool is_consumed = false;
    for (; source.parent(value) >= 0 && !is_consumed; value = source.parent(value)) {
      const int open = source.parent(value);
      const std::string_view callee = source[open] == "(" && source.is_word(open - 1) ? source[open - 1] : "";
      const bool starts_with_program =
          source[open] == "[" && source.is_string(open + 1) &&
          ends_with_any(source.content(open + 1), {"g++", "gcc", "clang++", "nvcc"}) &&
          !source.is_word(open - 1) && !source.content(open + 1).starts_with('-');
      if (source.is_any(open - 1, {"zip", "enumerate", "len", "remove", "index"})) {
        return FlagUse::Inspected;
      }
      if (starts_with_program ||
          source.is_any(open - 1, {"check_call", "check_output", "call", "run", "Popen", "system"})) {
        use = FlagUse::OwnCommand;
      }
      is_consumed = callee.ends_with("xtension") || callee == "setup" || callee.starts_with("load");
    }
    const int name = statement_start(source, value);
    if (is_consumed || source[name] == "return" || !source.is_word(name) ||
        !source.is_any(name + 1, {"=", "+=", ".", "["}) || !followed.insert(source[name]).second) {
      continue;
    }
    for (const int place : uses_of(source, source[name], {0, source.size()})) {
      if (is_looked_into(source, place)) {
        return FlagUse::Inspected;
      }
      pending.push_back(place);
    }
  }
  return use;
}

FlagUse use_in_make(const Source& source, int token) {
  const int first = first_of_line(source, token);
  const bool is_recipe =
      source.indentation(first).starts_with('\t') && !source.is_any(first + 1, {"=", ":=", "?=", "+="});
  bool has_compiler = !is_recipe;
  for (int word = first; word < token; ++word) {
    has_compiler |= names_compiler(source[word]);
  }
  return has_compiler ? FlagUse::PassedOn : FlagUse::Inspected;
}

// In Make or CMake: it is tried on the compiler, or a line looks for one of its words.
bool is_compared(const Source& source, int token) {
  static const Strings comparisons{"ifeq",    "ifneq",       "$(filter", "$(findstring", "$(subst",
                                   "REPLACE", "REMOVE_ITEM", "MATCHES",  "STREQUAL"};
  const std::string_view text = source.text();
  const auto line_at = [&](std::size_t at) { return before(text.substr(source.line_start(at)), "\n"); };
  for (const std::string_view word : split(source.content(token), " ;")) {
    const bool is_distinct = std::ranges::any_of(word, is_digit);
    for (std::size_t at = text.find(word); is_distinct && at != std::string_view::npos;
         at = text.find(word, at + 1)) {
      if (source.line_start(at) != source.line_start(source.token(token).begin) &&
          contains_any(line_at(at), comparisons)) {
        return true;
      }
    }
  }
  return before(line_at(source.token(token).begin), source[token]).contains("$(shell");
}

}  // namespace

FlagUse use_of_flag(const Source& source, int token) {
  if (source.language() != Language::Python && is_compared(source, token)) {
    return FlagUse::Inspected;
  }
  switch (source.language()) {
    case Language::Python: return use_in_python(source, token);
    case Language::Make: return use_in_make(source, token);
    default: return FlagUse::PassedOn;
  }
}

}  // namespace gpubuild::patch
