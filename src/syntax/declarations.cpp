#include "syntax/declarations.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/structure.h"

namespace gpubuild {
namespace {

constexpr int longest_chain = 16;

bool is_pointer_mark(const Source& source, int index) {
  return source.is_any(index, {"*", "&", "&&", "__restrict__", "__restrict"}) ||
         (source[index] == "const" && source[index - 1] == "*");
}

// A parameter's scope is the function's body; a loop variable's is taken to be the rest of the block.
Span scope_of(const Source& source, int name) {
  const int open = source.parent(name);
  if (source[open] != "(") {
    return scope_after(source, name);
  }
  if (source.is_any(open - 1, {"for", "if", "while"})) {
    const int body = source.next(open);
    return {name + 1, source[body] == "{" ? source.next(body) : scope_after(source, open).last};
  }
  int body = source.next(open);
  for (int steps = 0; steps < 256 && !source.is_any(body, {"{", ";"}) && !source.closes(body); ++steps) {
    body = source.next(body);
  }
  return {name + 1, source[body] == "{" ? source.next(body) : source.next(open)};
}

IntegerType named_type(const Source& source, Span type) {
  Strings words;
  for (int i = type.first; i < type.last; ++i) {
    if (!source.is_any(i, {"const", "constexpr", "static", "std", "::", "volatile", "signed"})) {
      words.emplace_back(source[i]);
    }
  }
  const std::string name = join(words, " ");
  if (name == "int" || name == "int32_t") {
    return IntegerType::Int;
  }
  if (name == "long" || name == "long int") {
    return IntegerType::Long;
  }
  return name == "int64_t" || name == "ptrdiff_t" ? IntegerType::Int64 : IntegerType::Unknown;
}

}  // namespace

Declarations::Declarations(const Source& source) : source_(source) {
  for (int i = 0; i < source.size(); ++i) {
    const bool in_list = source[source.parent(i)] == "(" && source.is_any(i - 1, {"(", ","});
    if (source.is_word(i) && source.token(i).place != TokenPlace::Directive &&
        (in_list || starts_statement(source, i) ||
         (source[i - 1] == ":" && source.is_any(i - 2, {"public", "private", "protected"})))) {
      read_from(i);
    }
  }
}

void Declarations::read_from(int first) {
  if (source_.is_any(first, {"return", "else", "delete", "throw", "goto", "using", "typedef", "case", "new",
                             "do", "namespace", "template", "public", "private", "protected"})) {
    return;
  }
  int at = first;
  while (source_.is_word(at) || source_[at] == "::" ||
         (source_[at] == "<" && template_end(source_, at) >= 0)) {
    at = (source_[at] == "<" ? template_end(source_, at) : at) + 1;
  }
  if (!is_pointer_mark(source_, at)) {
    --at;
  }
  const Span type{first, at};
  const int open = source_.parent(first);
  const bool in_parameters = source_[open] == "(" && !source_.is_any(open - 1, {"for", "if", "while"});
  while (type.size() > 0 && source_[type.last - 1] != "::") {
    Declaration declaration{.type = type, .is_parameter = in_parameters};
    for (; is_pointer_mark(source_, at); ++at) {
      declaration.pointers += source_[at] == "*" ? 1 : 0;
    }
    if (!source_.is_word(at) || !source_.is_any(at + 1, {"=", ";", ",", ")", "[", "(", "{", ":"})) {
      return;
    }
    declaration.name = at;
    declaration.scope = scope_of(source_, at);
    // `f(a * b)` is a product: parameters are followed by a body, or belong to a prototype outside any
    // function.
    if (in_parameters && is_pointer_mark(source_, at - 1) && declaration.scope.last == source_.next(open) &&
        function_body(source_, open) >= 0) {
      return;
    }
    for (++at; source_.is_any(at, {"[", "(", "{"});) {
      at = source_.next(at);
    }
    if (source_[at] == "=") {
      declaration.value.first = ++at;
      while (!source_.is_any(at, {",", ";"}) && !source_.closes(at) && !source_.is_end(at)) {
        at = source_[at] == "<" && template_end(source_, at) >= 0 ? template_end(source_, at) + 1
                                                                  : source_.next(at);
      }
      declaration.value.last = at;
    }
    by_name_[source_[declaration.name]].push_back(all_.size());
    all_.push_back(declaration);
    if (in_parameters || source_[at++] != ",") {
      return;
    }
  }
}

const Declaration* Declarations::find(int use) const {
  const auto named = by_name_.find(source_[use]);
  if (named == by_name_.end() || is_qualified(source_, use)) {
    return nullptr;
  }
  const std::vector<std::size_t>& candidates = named->second;
  auto at = std::ranges::upper_bound(candidates, use, {}, [&](std::size_t id) { return all_[id].name; });
  for (int steps = 0; at != candidates.begin() && steps < 256; ++steps) {
    const Declaration& declaration = all_[*--at];
    if (use < declaration.scope.last) {
      return &declaration;
    }
  }
  return nullptr;
}

bool Declarations::type_has(const Declaration& declaration,
                            std::initializer_list<std::string_view> words) const {
  for (int i = declaration.type.first; i < declaration.type.last; ++i) {
    if (source_.is_any(i, words)) {
      return true;
    }
  }
  return false;
}

IntegerType Declarations::operand_type(Span operand, int depth) const {
  const int first = operand.first;
  if (source_[first] == "(") {
    const Span inner{first + 1, source_.partner(first)};
    return source_.next(first) == operand.last ? integer_type(inner, depth + 1) : named_type(source_, inner);
  }
  if (source_[first] == "static_cast") {
    return named_type(source_, {first + 2, template_end(source_, first + 1)});
  }
  if (operand.size() == 1 && source_.token(first).kind == TokenKind::Number) {
    const std::string suffix = to_lower(source_[first].substr(
        std::min(source_[first].find_first_not_of("0123456789"), source_[first].size())));
    if (suffix.empty() || suffix == "l") {
      return suffix.empty() ? IntegerType::Int : IntegerType::Long;
    }
    return IntegerType::Unknown;
  }
  if (operand.size() == 1) {
    const Declaration* declaration = find(first);
    if (declaration == nullptr || declaration->pointers > 0) {
      return IntegerType::Unknown;
    }
    return type_has(*declaration, {"auto"}) ? integer_type(declaration->value, depth + 1)
                                            : named_type(source_, declaration->type);
  }
  const int open = source_.partner(operand.last - 1);
  if (source_[open] != "(") {
    return IntegerType::Unknown;
  }
  // A tensor's size(d), not a container's size().
  const bool has_argument = open + 2 < operand.last;
  if (source_.is_any(open - 2, {".", "->"})) {
    // An accessor's sizes may have 32 bits.
    const Declaration* owner = find(open - 3);
    if (owner != nullptr &&
        (source_[owner->type].contains("ccessor") || source_[owner->value].contains("ccessor"))) {
      return IntegerType::Unknown;
    }
    return source_.is_any(open - 1, {"numel", "dim"}) ||
                   (has_argument && source_.is_any(open - 1, {"size", "stride"}))
               ? IntegerType::Int64
               : IntegerType::Unknown;
  }
  if (source_[open - 1] == ">" && source_.is_any(template_start(source_, open - 1) - 1,
                                                 {"ceil_div", "round_up", "THCCeilDiv", "min", "max"})) {
    return named_type(source_, {template_start(source_, open - 1) + 1, open - 1});
  }
  if (source_.is_any(open - 1, {"ceil_div", "round_up", "THCCeilDiv", "min", "max"}) && has_argument) {
    return integer_type(source_.arguments(open).front(), depth + 1);
  }
  return named_type(source_, {first, open});
}

IntegerType Declarations::integer_type(Span expression, int depth) const {
  IntegerType widest = IntegerType::Unknown;
  for (int first = expression.first, i = first; i <= expression.last && depth < longest_chain;
       i = source_.next(i)) {
    if (i < expression.last && !source_.is_any(i, {"+", "-", "*", "/", "%"})) {
      if (source_.is_any(i, {"?", "==", "!=", "&&", "||", "<<"})) {
        return IntegerType::Unknown;
      }
      continue;
    }
    const IntegerType type = i > first ? operand_type({first, i}, depth) : IntegerType::Unknown;
    if (type == IntegerType::Unknown) {
      return type;
    }
    widest = std::max(widest, type);
    first = i + 1;
  }
  return widest;
}

}  // namespace gpubuild
