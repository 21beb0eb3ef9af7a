#include "launcher/prune/subjects.h"

#include <algorithm>

namespace gpubuild::prune {

using Place = Subject::Place;

std::vector<Mention> ways_to(const Subject& subject, const Names& names, bool converts_to_any) {
  const NameKinds& kinds = names.kinds(subject.name);
  if (subject.place == Place::Namespace && !kinds.is_inline_namespace) {
    return {mention_of(subject.name, Role::Namespace)};
  }
  const bool is_operand = subject.place == Place::ConvertedOperand;
  if (kinds.is_namespace || (is_operand && kinds.is_convertible) ||
      (converts_to_any && (is_operand || subject.place == Place::Parameter))) {
    return {};
  }
  std::vector<Mention> ways;
  for (const Role role : {Role::Free, Role::Member}) {
    const Kinds& kind = role == Role::Free ? kinds.free : kinds.member;
    if (!(role == Role::Free ? subject.roles.free : subject.roles.member)) {
      continue;
    }
    if ((kind.alias && subject.place != Place::Qualifier) ||
        (kind.value && subject.place == Place::Argument)) {
      return {};
    }
    if (kind.type) {
      ways.push_back(mention_of(subject.name, role));
    }
  }
  return ways;
}

void Subjects::note_template_header(int open, int end) {
  for (int at = open + 1; at < end; at = code_.next(at)) {
    if (code_.is_word(at) && (code_.is_word(at - 1) || code_.is_any(at - 1, {"...", ">", "*", "&"})) &&
        code_.is_any(at + 1, {",", ">", "="})) {
      template_parameters_.push_back(code_.name(at));
    }
  }
}

void Subjects::add_from_name(const QualifiedName& name) {
  for (const int qualifier : name.qualifiers) {
    add(qualifier, Place::Qualifier);
  }
  if (name.arguments >= 0) {
    add_among(name.arguments + 1, code_.after_angles(name.arguments, end_) - 1, Place::Argument);
  }
}

void Subjects::add_from_parameters(int open) {
  add_among(open + 1, code_.partner(open), Place::Parameter);
}

void Subjects::add_from_operands(int open) {
  const bool assigns = code_[open - 1].ends_with('=') && !code_.is_any(open - 1, {"==", "!=", "<=", ">="}) &&
                       (code_[open - 1] != "=" || code_[open - 2] != ">" || code_[open - 3] == ">");
  add_among(open + 1, code_.partner(open), assigns ? Place::Parameter : Place::ConvertedOperand);
}

void Subjects::add_every_type(int begin) {
  for (int at = begin; at < end_; ++at) {
    if (code_.is_word(at)) {
      add(at, Place::Qualifier);
    }
  }
}

// The parameters or arguments that are a class or a reference to one, and nothing more.
void Subjects::add_among(int at, int limit, Place place, bool is_nested) {
  for (int end = 0; at < limit && (end = element_end(code_, at, limit)) >= 0; at = end + 1) {
    const bool is_const = code_[at] == "const";
    const QualifiedName type = read_name(code_, at + (is_const ? 1 : 0), end);
    int rest = type.end;
    rest += code_[rest] == "const" ? 1 : 0;
    rest += code_.is_any(rest, {"&", "&&"}) ? 1 : 0;
    rest += place != Place::Argument && rest < end && code_.is_word(rest) ? 1 : 0;
    if (type.last < 0 || rest != end) {
      continue;
    }
    // A function's arguments may be given instead, and then anything may convert.
    const bool is_deduced = place == Place::ConvertedOperand && type.arguments >= 0 &&
                            is_template_parameter(type.arguments + 1) &&
                            code_.is_any(type.arguments + 2, {",", ">", "..."});
    if (place != Place::Argument && (is_deduced || (!is_const && code_[type.end] == "&"))) {
      add(type.last, Place::Parameter);  // nothing converts to it
    } else if (place != Place::Parameter) {
      add(type.last,
          place);  // a function, unlike an operator, takes braces for a class that it does not name
    }
    const NameKinds& kinds = names_.kinds(code_.name(type.last));
    if (place == Place::Argument && type.arguments >= 0 && !is_nested && kinds.free.type &&
        !kinds.free.alias && !kinds.member.alias) {
      add_among(type.arguments + 1, type.end - 1, place, true);
    }
  }
}

void Subjects::add(int at, Place place) {
  if (!is_template_parameter(at)) {
    Roles roles = roles_of(code_, at, names_);
    roles.member &= is_in_class_ || code_[at - 1] == "::";
    all_.push_back({code_.name(at), place, roles});
  }
}

bool Subjects::is_template_parameter(int at) const {
  return code_.is_word(at) && std::ranges::contains(template_parameters_, code_.name(at));
}

}  // namespace gpubuild::prune
