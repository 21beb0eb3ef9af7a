#include "compile/shapes.h"

#include <algorithm>

namespace gpubuild {
namespace {

bool opens_requirements(const Preprocessed& code, int brace) {
  const int keyword = code[brace - 1] == ")" ? code.partner(brace - 1) - 1 : brace - 1;
  return code[keyword] == "requires" && code.is_any(keyword - 1, {"requires", "&&", "||"});
}

}  // namespace

bool is_class_key(std::string_view token) {
  return token == "class" || token == "struct" || token == "union" || token == "enum";
}

QualifiedName read_name(const Preprocessed& code, int at, int limit) {
  QualifiedName name;
  for (at += code[at] == "::" ? 1 : 0;; ++at) {
    at += code.is_any(at, {"template", "~"}) ? 1 : 0;
    if (!code.is_word(at) || code[at] == "operator") {
      name.end = at;
      return name;
    }
    const int word = at++;
    const int arguments = code[at] == "<" ? at : -1;
    at = arguments < 0 ? at : code.after_angles(at, limit);
    if (code[at] != "::") {
      return {name.qualifiers, word, arguments, at};
    }
    name.qualifiers.push_back(word);
  }
}

QualifiedName read_class_name(const Preprocessed& code, int key, int limit) {
  const bool is_scoped_enum = code[key] == "enum" && is_class_key(code[key + 1]);
  QualifiedName name = read_name(code, code.after_attributes(key + (is_scoped_enum ? 2 : 1)), limit);
  name.end += code.is_any(name.end, {"final", "__final"}) ? 1 : 0;
  return name;
}

int class_body(const Preprocessed& code, int key, int limit) {
  int at = read_class_name(code, key, limit).end;
  if (code[at] == ":") {
    // A base's arguments may hold braces, but what follows those is part of an expression.
    while (at < limit && code[at] != ";" &&
           (code[at] != "{" || !(code.is_word(code.next(at)) || code[code.next(at)] == ";"))) {
      at = code.next(at);
    }
  }
  return at < limit && code[at] == "{" ? at : -1;
}

int element_end(const Preprocessed& code, int at, int limit) {
  while (at >= 0 && at < limit && code[at] != ",") {
    at = code[at] == "<" ? code.after_angles(at, limit) : code.next(at);
  }
  return at;
}

// At a semicolon, or at a function's body, which the start of another declaration follows.
int declaration_end(const Preprocessed& code, int begin, int limit) {
  bool has_constraint = false;
  for (int at = begin; at < limit; at = code.next(at)) {
    const std::string_view token = code[at];
    if (token == ";") {
      return at + 1;
    }
    if (is_class_key(token) && !code.is_any(at - 1, {"<", ","})) {
      at = std::max(at, class_body(code, at, limit));
    } else if (token == "{" && !(has_constraint && opens_requirements(code, at))) {
      const int next = code.next(at);
      if ((code.is_word(next) && !code.is_any(next, {"catch", "and", "or"})) ||
          code.is_any(next, {"::", "~"}) || (code[next] == "[" && code[next + 1] == "[")) {
        return next;
      }
    }
    has_constraint |= token == "requires" && code[at - 1] != "&&";
  }
  return limit;
}

}  // namespace gpubuild
