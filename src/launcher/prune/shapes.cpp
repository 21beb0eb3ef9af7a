#include "launcher/prune/shapes.h"

#include <algorithm>

namespace gpubuild::prune {
namespace {

bool opens_requirements(const Preprocessed& code, int brace) {
  const int keyword = code[brace - 1] == ")" ? code.partner(brace - 1) - 1 : brace - 1;
  return code[keyword] == "requires" && code.is_any(keyword - 1, {"requires", "&&", "||"});
}

// As in `int name` or `const T& name`. `T* name` and `a<b> name` could be expressions, except among a
// function's parameters.
bool declares_variable(const Preprocessed& code, int at, bool is_parameter, const Names& names) {
  if (!code.is_any(at + 1, {",", ")", "=", ";", ":"})) {
    return false;
  }
  int type = at - 1;
  while (code.is_any(type, {"&", "*", "&&", "..."})) {
    --type;
  }
  if (code[type] == ">") {
    return is_parameter;
  }
  return code.is_any(type, {"auto", "int", "bool", "char", "long", "float", "double"}) ||
         (code.is_word(type) && names.kinds(code.name(type)).is_type() && (is_parameter || type == at - 1));
}

// The stretches of tokens in which a name surely means a parameter or a local variable.
class Locals {
 public:
  Locals(const Preprocessed& code, int begin, int end, int parameters, const Names& names) {
    const std::vector<int> declarators = parameter_ends(code, parameters);
    std::vector<int> open;
    for (int at = begin; at < end; ++at) {
      if (is_class_key(code[at]) && code[read_class_name(code, at, end).end] == ":") {
        scopes_.clear();  // within that class, a base's member would hide them
        return;
      }
      const bool is_in_list = !open.empty() && open.back() == parameters;
      if (code.partner(at) > at) {
        open.push_back(at);
      } else if (code.partner(at) >= begin && code.partner(at) < at && !open.empty()) {
        open.pop_back();
      } else if (!code.is_word(at)) {
        continue;
      } else if (is_in_list) {
        if (std::ranges::contains(declarators, at) && declares_variable(code, at, true, names)) {
          scopes_.push_back({code.name(at), at, end});
        }
      } else if (declares_variable(code, at, false, names)) {
        const bool is_in_block = !open.empty() && code.is_any(statement_lead(code, at), {";", "{", "}"});
        scopes_.push_back({code.name(at), at, is_in_block ? code.partner(open.back()) : at + 1});
      }
    }
    std::ranges::sort(scopes_, {}, &Scope::name);
  }

  bool hold(NameId name, int at) const {
    return std::ranges::any_of(std::ranges::equal_range(scopes_, name, {}, &Scope::name),
                               [&](const Scope& scope) { return scope.begin <= at && at < scope.end; });
  }

 private:
  struct Scope {
    NameId name;
    int begin;
    int end;
  };

  // The token before a declaration's type: the ')' of `if (c) int x = 1;`.
  static int statement_lead(const Preprocessed& code, int at) {
    while ((code.is_word(at) && !code.is_any(at, {"else", "do"})) ||
           code.is_any(at, {"::", "&", "*", "&&"})) {
      --at;
    }
    return at;
  }

  // The last token of each parameter before its default, for as long as the list is understood.
  static std::vector<int> parameter_ends(const Preprocessed& code, int open) {
    std::vector<int> ends;
    const int close = open < 0 ? -1 : code.partner(open);
    for (int at = open + 1, end = 0; at < close && (end = element_end(code, at, close)) >= 0; at = end + 1) {
      while (at < end && code[at] != "=") {
        at = code.next(at);
      }
      ends.push_back(at - 1);
    }
    return ends;
  }

  std::vector<Scope> scopes_;
};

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
        (!code.is_word(lead - 1) || code.is_any(lead - 1, {"const", "volatile", "noexcept", "mutable",
                                                           "constexpr", "consteval", "static"}));
    return {.free = may_be_return_type || code[at + 1] == "::"};
  }
  if (code[lead] != "::") {
    return {};
  }
  if (!code.is_word(lead - 1)) {
    return {};
  }
  // Neither holds after a keyword, as in `return ::abs(x)`.
  const NameKinds& qualifier = names.kinds(code.name(lead - 1));
  return {.member = !qualifier.is_namespace || qualifier.may_name_type,
          .free = qualifier.is_namespace || !qualifier.is_type()};
}

void add_mentions(const Preprocessed& code, int begin, int end, const OwnTokens& own, const Names& names,
                  std::vector<Mention>& mentions) {
  const Locals locals(code, begin, end, own.parameters, names);
  bool names_a_namespace = false;
  for (int at = begin; at < end; ++at) {
    names_a_namespace = code[at] == "namespace" || (names_a_namespace && code[at] != ";");
    if (!code.is_word(at) || at == own.name) {
      continue;
    }
    const bool qualifies = code[at + 1] == "::";
    const bool is_variable = !qualifies && !code.is_any(at - 1, {".", "->", "::"}) && !code.is_word(at + 1) &&
                             !code.is_any(at + 1, {"(", "<", "{", "&", "*", "&&", ">"}) &&
                             locals.hold(code.name(at), at);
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
