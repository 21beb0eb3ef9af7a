#include "launcher/prune/shapes.h"

#include <algorithm>

namespace gpubuild::prune {
namespace {

bool opens_requirements(const Preprocessed& code, int brace) {
  const int keyword = code[brace - 1] == ")" ? code.partner(brace - 1) - 1 : brace - 1;
  return code[keyword] == "requires" && code.is_any(keyword - 1, {"requires", "&&", "||"});
}

// As in `int name`, `const T& name` or `vector<T> name`. Only a type can stand where this looks for one.
bool declares_variable(const Preprocessed& code, int at, const Names& names) {
  if (!code.is_any(at + 1, {",", ")", "=", ";", ":"})) {
    return false;
  }
  int type = at - 1;
  while (code.is_any(type, {"&", "*", "&&", "..."})) {
    --type;
  }
  if (code[type] == ">") {
    return code.touches_previous(type) && (type < at - 1 || !code.touches_previous(at));
  }
  return code.is_word(type) &&
         (names.kinds(code.name(type)).is_type() ||
          code.is_any(type, {"auto", "int", "bool", "char", "long", "float", "double"}));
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

Roles roles_of(const Preprocessed& code, int at, const Names& names) {
  const int lead = at - (code[at - 1] == "template" ? 2 : 1);
  if (code.is_any(lead, {".", "->"})) {
    const bool may_be_return_type =
        code[lead] == "->" && code[at + 1] != "(" &&
        (!code.is_word(lead - 1) ||
         code.is_any(lead - 1, {"const", "volatile", "noexcept", "mutable", "constexpr"}));
    return {.free = may_be_return_type || code[at + 1] == "::"};
  }
  if (code[lead] != "::") {
    return {};
  }
  if (!code.is_word(lead - 1)) {
    return {.free = code[lead - 1] != ">" || !code.touches_previous(lead)};
  }
  const NameKinds& qualifier = names.kinds(code.name(lead - 1));
  return {.member = !qualifier.is_namespace || qualifier.is_type(),
          .free = qualifier.is_namespace || !qualifier.is_type()};
}

void add_mentions(const Preprocessed& code, int begin, int end, int own_name, const Names& names,
                  std::vector<Mention>& mentions) {
  std::vector<NameId> variables;
  for (int at = begin; at < end; ++at) {
    if (code.is_word(at) && declares_variable(code, at, names)) {
      variables.push_back(code.name(at));
    }
  }
  std::ranges::sort(variables);
  bool names_a_namespace = false;
  for (int at = begin; at < end; ++at) {
    names_a_namespace = code[at] == "namespace" || (names_a_namespace && code[at] != ";");
    if (!code.is_word(at) || at == own_name) {
      continue;
    }
    const bool qualifies = code[at + 1] == "::";
    const bool is_variable = !qualifies && !code.is_any(at - 1, {".", "->", "::"}) && !code.is_word(at + 1) &&
                             !code.is_any(at + 1, {"(", "<", "{", "&", "*", "&&", ">"}) &&
                             std::ranges::binary_search(variables, code.name(at));
    const Roles roles = is_variable ? Roles{false, false} : roles_of(code, at, names);
    if (roles.member) {
      mentions.push_back(mention_of(code.name(at), Role::Member));
    }
    if (roles.free) {
      mentions.push_back(mention_of(code.name(at), Role::Free));
    }
    if (qualifies || names_a_namespace) {
      mentions.push_back(mention_of(code.name(at), Role::Namespace));
    }
  }
}

}  // namespace gpubuild::prune
