#include <algorithm>
#include <ranges>

#include "patch/flag_use.h"
#include "patch/rewriters/registry.h"
#include "patch/script_flags.h"
#include "syntax/branches.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

bool is_statement(const Source& source, const Match& match) {
  return starts_statement(source, match.span.first) &&
         (source.language() != Language::Python || source.is_end(match.span.last));
}

bool is_name_unused(const Source& source, const Match& match) {
  const auto name = match.captures.find("name");
  if (name == match.captures.end()) {
    return false;
  }
  const bool python = source.language() == Language::Python;
  const Span scope = python ? Span{0, source.size()} : scope_after(source, name->second.first);
  const std::vector<int>& places = source.places_of(source[name->second]);
  return std::none_of(std::ranges::lower_bound(places, scope.first),
                      std::ranges::lower_bound(places, scope.last),
                      [&](int use) { return use != name->second.first && !is_qualified(source, use); });
}

// Whether no condition reads the pointer $name itself.
bool is_name_untested(const Source& source, const Match& match) {
  const auto name = match.captures.find("name");
  const int word =
      name == match.captures.end() ? statement_start(source, match.span.first) + 2 : name->second.first;
  return std::ranges::none_of(uses_of(source, source[word], scope_after(source, word)), [&](int use) {
    return source.is_any(use - 1, {"!", "==", "!=", "&&", "||"}) ||
           source.is_any(use + 1, {"==", "!=", "&&", "||", "?"}) ||
           (source[use + 1] == ")" && source.is_any(use - 2, {"if", "while", "assert"}));
  });
}

// Whether the script spells $name nowhere else, so that nothing reads what the match sets.
bool is_only_mention(const Source& source, const Match& match) {
  const auto name = match.captures.find("name");
  if (name == match.captures.end()) {
    return false;
  }
  const std::string_view word = source.content(name->second.first);
  return std::ranges::none_of(std::views::iota(0, source.size()), [&](int i) {
    return i != name->second.first &&
           (source.content(i) == word || source[i].contains("{" + std::string(word) + "}"));
  });
}

// Whether the Python name that starts the match can only be what one import made it.
bool is_bound_once(const Source& source, const Match& match) {
  return std::ranges::count_if(source.places_of(source[match.span.first]), [&](int i) {
           return (source.is_any(statement_start(source, i), {"import", "from"}) &&
                   !source.is_any(i + 1, {".", "as", "import"})) ||
                  source[i - 1] == "class" || (starts_statement(source, i) && source[i + 1] == "=");
         }) < 2;
}

bool is_in_function(const Source& source, const Match& match) {
  return function_body(source, match.span.first) >= 0;
}

bool is_in_body(const Source& source, const Match& match) {
  return source.token(match.span.first).place == TokenPlace::Macro || is_in_function(source, match);
}

// As in `int f() const throw(E)`, and not `if (x) throw(e)`.
bool follows_declarator(const Source& source, const Match& match) {
  int close = match.span.first - 1;
  while (source.is_any(close, {"const", "volatile", "&", "&&"})) {
    --close;
  }
  const int name = source.partner(close) - 1;
  return source[close] == ")" && !is_in_body(source, match) && !starts_statement(source, name + 1) &&
         !source.is_any(name, {"if", "constexpr", "while", "for", "else"});
}

bool is_in_namespace(const Source& source, const Match& match) {
  return is_at_namespace_scope(source, match.span.first);
}

// As against a bare word given to a macro: DEFINE_OP(and).
bool is_operator(const Source& source, const Match& match) {
  const int word = match.span.first;
  const bool is_quoted = std::ranges::any_of(
      source.places_of(source[source.parent(word) - 1]),
      [&](int name) { return source[name - 1] == "define" && source[source.next(name + 1)] == "#"; });
  return !is_quoted && !source.is_any(word + 1, {",", ")", "##", ";", "."}) &&
         !source.is_any(word - 1, {"#", "##"});
}

// Whether a Python list, or a variable that it goes into, is handed over under one of the keys.
bool is_listed_under(const Source& source, int item, std::initializer_list<std::string_view> keys) {
  const auto is_key = [&](int value) {
    const int key = source[value - 2] == "]" ? value - 3 : value - 2;
    return source.is_any(value - 1, {":", "=", "+="}) && std::ranges::count(keys, source.content(key)) > 0;
  };
  const int list = source.parent(item);
  if (is_key(list) || (source.is_any(list - 1, {"append"}) && source[list - 3] == "]" &&
                       std::ranges::count(keys, source.content(list - 4)) > 0)) {
    return true;
  }
  const int variable = statement_start(source, list < 0 ? item : list);
  return source.parent(list) < 0 && source.is_any(variable + 1, {"=", "+=", "."}) &&
         std::ranges::any_of(
             uses_of(source, source[variable], {0, source.size()}),
             [&](int use) { return source.is_live(use) && is_key(use); });
}

// Whether the object of the method is no variable that the file gives another type than a tensor's.
bool may_be_tensor(const Source& source, const Match& match) {
  const auto named = match.captures.find("tensor");
  const int object = named == match.captures.end() ? match.focus.first - 2 : named->second.last - 1;
  const std::vector<int>& places = source.places_of(source[object]);
  const auto use = std::ranges::lower_bound(places, object);
  constexpr int farthest = 256;
  for (auto at = use; !is_qualified(source, object) && at != places.begin() && use - at < farthest;) {
    int type = *--at - 1;
    type -= source.is_any(type, {"&", "*"}) ? 1 : 0;
    type -= source[type] == "const" ? 1 : 0;
    if (source.is_word(type) && !source.is_any(type, {"return", "else"}) &&
        source.is_any(*at + 1, {",", ")", ";", "="})) {
      return source[type].contains("ensor") || source.is_any(type, {"auto", "Variable"});
    }
  }
  return true;
}

bool is_in_cmake_options(const Source& source, int word) {
  const std::string command = command_of(source, word);
  return (command == "add_compile_options" || command == "target_compile_options" ||
          command == "add_definitions") &&
         !source[word].contains("$<");
}

// In CMake, an option under any condition is taken to be meant for the compilers that get there.
bool is_host_flag(const Source& source, const Match& match) {
  const int word = match.span.first;
  if (source.language() == Language::Python) {
    return is_listed_under(source, word, {"cxx", "extra_cflags", "extra_compile_args"});
  }
  const int first = source.parent(word) + 1;
  const std::string_view variable = source[source[first] == "APPEND" ? first + 1 : first];
  return source.branch_at(word).certain &&
         (is_in_cmake_options(source, word) || variable.starts_with("CMAKE_CXX_FLAGS") ||
          variable.starts_with("CMAKE_C_FLAGS"));
}

bool is_bare_nvcc_flag(const Source& source, const Match& match) {
  const int word = match.span.first;
  if (source.language() != Language::Python) {
    return is_in_cmake_options(source, word) && command_of(source, word) != "add_definitions" &&
           source.content(word - 1) != "-Xcompiler";
  }
  const std::string_view previous = source.content(word - 2);
  return is_listed_under(source, word, {"nvcc", "extra_cuda_cflags"}) && previous != "-Xcompiler" &&
         previous != "--compiler-options" && !source.content(word).contains(" ");
}

bool is_whole_macro(const Source& source, const Match& match) {
  const int last = match.span.first - 1;
  const int name = source[last] == ")" ? source.partner(last) - 1 : last;
  return source.reads(name - 2, {"#", "define"}) && source.is_end(match.span.last);
}

}  // namespace

const std::map<std::string_view, MatchFilter>& match_filters() {
  using S = const Source&;
  using M = const Match&;
  static const std::map<std::string_view, MatchFilter> table = {
      {"after-declarator", follows_declarator},
      {"body", is_in_body},
      {"declaration", [](S source, M match) { return !is_in_body(source, match); }},
      {"device", [](S source, M match) { return is_device_code(source, match.span.first); }},
      {"function", is_in_function},
      {"host-flags", is_host_flag},
      {"namespace", is_in_namespace},
      {"not-member",
       [](S source, M match) { return is_in_namespace(source, match) || is_in_function(source, match); }},
      {"nvcc-flags", is_bare_nvcc_flag},
      {"operator", is_operator},
      {"plain-long", [](S source, M match) { return is_plain_long(source, match.focus.first); }},
      {"sm70",
       [](S source, M match) { return (source.branch_at(match.span.first).passes & passes_from(70)) != 0; }},
      {"statement", is_statement},
      {"bound-once", is_bound_once},
      {"only-mention", is_only_mention},
      {"untested", is_name_untested},
      {"tensor", may_be_tensor},
      {"torch-flags",
       [](S source, M match) { return use_of_flag(source, match.span.first) != FlagUse::OwnCommand; }},
      {"passed-on",
       [](S source, M match) { return use_of_flag(source, match.focus.first) != FlagUse::Inspected; }},
      {"whole-macro", is_whole_macro},
      {"unguarded", [](S source, M match) { return !is_guarded(source, match.span.first); }},
      {"unused", is_name_unused},
  };
  return table;
}

}  // namespace gpubuild::patch
