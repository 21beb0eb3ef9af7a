#include "syntax/structure.h"

#include <algorithm>

#include "base/text.h"

namespace gpubuild {
namespace {

// How far a search for the other end of a construct goes, so that time stays linear in the file.
constexpr int reach = 500;

bool is_name(const Source& source, int index) {
  return source.is_word(index) &&
         !source.is_any(index, {"return", "if", "else", "while", "for", "do", "case", "switch", "throw",
                                "and", "or", "not", "in", "is", "assert", "elif"});
}

int skip_back(const Source& source, int index) {
  const int partner = source.partner(index);
  return (partner >= 0 && partner < index ? partner : index) - 1;
}

bool opens_namespace(const Source& source, int brace) {
  const int first = statement_start(source, brace);
  return source.is_any(first, {"namespace"}) || source.reads(first, {"inline", "namespace"}) ||
         (source[first] == "extern" && first + 2 == brace);
}

bool opens_function(const Source& source, int brace) {
  // A lambda without parameters, or a constructor whose last initializer has braces.
  const int list = source[brace - 1] == "}" ? source.partner(brace - 1) : -1;
  const int member = source[list - 1] == ">" ? template_start(source, list - 1) - 1 : list - 1;
  const int captures = source[brace - 1] == "]" ? source.partner(brace - 1) : -1;
  if ((captures >= 0 && !is_name(source, captures - 1) && source[captures - 1] != "]") ||
      (list >= 0 && source.is_word(member) && source.is_any(member - 1, {":", ",", "::"}))) {
    return true;
  }
  for (int i = statement_start(source, brace); i < brace; i = source.next(i)) {
    // The brackets in `struct Table<R (*)()>` are a type's.
    if (source[i] == "<" && source[i - 1] != "operator" && template_end(source, i) >= 0) {
      i = template_end(source, i);
    } else if (source[i] == "(" &&
               !source.is_any(i - 1, {"__align__", "alignas", "__attribute__", "__declspec"})) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_qualified(const Source& source, int name) {
  if (source[name - 1] == "::") {
    return is_name(source, name - 2) || source[name - 2] == ">";
  }
  return source[name - 1] == "." || (source[name - 1] == "->" && source.language() == Language::Cpp);
}

int template_start(const Source& source, int close) {
  int depth = 0;
  for (int i = close; i > close - reach && i > source.parent(close); i = skip_back(source, i)) {
    if (source.is_any(i, {";", "&&", "||", "}"})) {
      break;
    }
    depth += source[i] == ">" ? 1 : 0;
    if (source[i] == "<" && --depth == 0) {
      return source.is_word(i - 1) ? i : -1;
    }
  }
  return -1;
}

int template_end(const Source& source, int open) {
  int depth = 0;
  for (int i = open; i < open + reach && !source.closes(i) && !source.is_end(i); i = source.next(i)) {
    if (source.is_any(i, {";", "{"})) {
      break;
    }
    depth += source[i] == "<" ? 1 : 0;
    if (source[i] == ">" && --depth == 0) {
      return i;
    }
  }
  return -1;
}

int operand_start(const Source& source, int end) {
  int start = end;
  while (start > end - reach) {
    int i = start - 1;
    const int first = start;
    while (source.is_any(i, {")", "]"}) && source.partner(i) >= 0 && i > end - reach) {
      start = source.partner(i);
      i = start - 1;
    }
    if (start < first && source[i] == ">" && source.language() == Language::Cpp &&
        template_start(source, i) >= 0) {
      i = template_start(source, i) - 1;
    }
    if (is_name(source, i) || source.is_string(i)) {
      start = i;
    }
    if (start == first || !is_qualified(source, start)) {
      break;
    }
    --start;
  }
  return start;
}

int previous_code(const Source& source, int index) {
  const TokenPlace place = source.token(index).place;
  int i = index - 1;
  while (place == TokenPlace::Code && source.token(i).place != TokenPlace::Code) {
    --i;
  }
  return source.token(i).place == place ? i : -1;
}

bool starts_statement(const Source& source, int index) {
  const int previous = previous_code(source, index);
  if (source.language() == Language::Cpp) {
    return previous < 0 || source.is_any(previous, {";", "{", "}"});
  }
  return source.parent(index) < 0 &&
         (source.is_end(previous) || source[previous] == ";" ||
          (source[previous] == ":" && source.token(previous).branch != source.token(index).branch));
}

int statement_start(const Source& source, int index) {
  int first = index;
  for (int steps = 0; steps < reach && !starts_statement(source, first); ++steps) {
    const int previous = previous_code(source, first);
    if (previous < 0) {
      break;
    }
    first = skip_back(source, previous) + 1;
  }
  return first;
}

int function_body(const Source& source, int index) {
  int body = -1;
  for (int open = source.parent(index); open >= 0; open = source.parent(open)) {
    if (source[open] == "{" && opens_function(source, open)) {
      body = open;
    }
  }
  return body;
}

bool is_device_code(const Source& source, int index) {
  const int body = function_body(source, index);
  for (int i = body < 0 ? body : statement_start(source, body); i < body; i = source.next(i)) {
    if (source.is_any(i, {"__device__", "__global__"}) ||
        (source[i].contains("DEVICE") && source[i + 1] != "(")) {
      return true;
    }
  }
  return false;
}

bool is_plain_long(const Source& source, int index) {
  return source[index] == "long" &&
         !source.is_any(index - 1, {"long", "unsigned", "signed", "int", "double", "##"}) &&
         !source.reads(index + 1, {"const", "long"}) && !source.reads(index - 2, {"long", "const"}) &&
         !source.is_any(index + 1, {"long", "unsigned", "double", "##"}) &&
         !source.reads(index + 1, {"int", "unsigned"});
}

bool is_condition_value(const Source& source, int index) {
  int first = index;
  while (first > index - reach && source.token(first - 1).place == TokenPlace::Directive &&
         !source.is_end(first - 1)) {
    --first;
  }
  return index > first + 1 && source.is_any(first + 1, {"if", "elif"}) && source[index - 1] != "defined" &&
         !source.reads(index - 2, {"defined", "("});
}

bool is_at_namespace_scope(const Source& source, int index) {
  for (int open = source.parent(index); open >= 0; open = source.parent(open)) {
    if (source[open] != "{" || !opens_namespace(source, open)) {
      return false;
    }
  }
  return source.token(index).place == TokenPlace::Code;
}

Span scope_after(const Source& source, int name) {
  const int close = source.partner(source.parent(name));
  return {name + 1, close < 0 || is_at_namespace_scope(source, name) ? source.size() : close};
}

std::vector<int> uses_of(const Source& source, std::string_view name, Span span) {
  const std::vector<int>& places = source.places_of(name);
  std::vector<int> uses(std::ranges::lower_bound(places, span.first),
                        std::ranges::lower_bound(places, std::max(span.first, span.last)));
  std::erase_if(uses, [&](int use) { return is_qualified(source, use); });
  return uses;
}

bool is_guarded(const Source& source, int index) {
  int header = source.branch_at(index).opener;
  if (source[header] == "try") {
    const int outer = index;
    int handler = outer;
    while (handler < outer + 10 * reach && source.is_under_branch_of(handler, outer)) {
      ++handler;
    }
    const std::string_view caught = source[Span{handler, source.line_end(handler)}];
    return source.reads(handler, {"except", ":"}) || caught.contains("ImportError") ||
           caught.contains("ModuleNotFoundError") || caught.contains("AttributeError") ||
           caught.starts_with("except Exception");
  }
  if (source[header] == "except") {
    return true;
  }
  // An else is guarded by the test of its if.
  for (int id = source.token(index).branch; source[header] == "else" && id > 0; --id) {
    if (source.branch(id).parent == source.branch_at(index).parent) {
      header = source.branch(id).opener;
    }
  }
  const std::string test =
      source.is_any(header, {"if", "elif"}) ? to_lower(source[Span{header, source.line_end(header)}]) : "";
  return test.contains("version") || test.contains("hasattr") || test.contains("torch_m");
}

bool declares_name(const Source& source, int index) {
  if (source.token(index).place != TokenPlace::Code) {
    return source.reads(index - 2, {"#", "define"});
  }
  if (source.reads(index - 2, {"(", "*"}) && source.reads(index + 1, {")", "("})) {
    return function_body(source, index) < 0;
  }
  int type = index - 1;
  while (source.is_any(type, {"*", "&"})) {
    --type;
  }
  if (!source.is_any(index + 1, {"(", ";", "="}) || source[source.parent(index)] == "(" ||
      source.token(type).place != TokenPlace::Code ||
      source.is_any(type, {"struct", "class", "new", "delete", "goto"}) ||
      (!is_name(source, type) && (source[type] != ">" || template_start(source, type) < 0))) {
    return false;
  }
  const std::string_view head = source[Span{statement_start(source, index), index}];
  return !head.contains("return") && !head.contains(" = ") &&
         (source[index + 1] != "(" || function_body(source, index) < 0);
}

bool is_rebound(const Source& source, std::string_view name) {
  return std::ranges::any_of(uses_of(source, name, {0, source.size()}), [&](int i) {
    const bool parameter = source[source.parent(i) - 2] == "def" && source.is_any(i - 1, {"(", ","});
    const bool assigned = starts_statement(source, i) && source.is_any(i + 1, {"=", ","});
    // As in `a, name = pair` and `for a, (name, b) in pairs`.
    int end = i;
    constexpr int farthest = 32;
    while (end < i + farthest && (source.is_any(end + 1, {",", ")", "("}) ||
                                  (source.is_word(end + 1) && source[end + 1] != "in"))) {
      ++end;
    }
    int start = i;
    while (start > i - farthest &&
           (source.is_any(start - 1, {",", "(", ")"}) ||
            (source.is_word(start - 1) && !source.is_any(start - 1, {"for", "in"})))) {
      --start;
    }
    const bool is_unpacked = (source[start - 1] == "for" && source[end + 1] == "in") ||
                             (source[i - 1] == "," && source.parent(i) < 0 && source[end + 1] == "=");
    return parameter || is_unpacked || source.is_any(i - 1, {"for", "as", "lambda"}) || assigned ||
           source.is_any(i - 1, {"def", "class"});
  });
}

}  // namespace gpubuild
