#include "compile/mentions.h"

#include <algorithm>

namespace gpubuild {
namespace {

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

}  // namespace gpubuild
