#include "launcher/prune/declaration.h"

#include <algorithm>

#include "launcher/prune/preprocessed.h"
#include "launcher/prune/shapes.h"

namespace gpubuild::prune {
namespace {

class Reader {
 public:
  Reader(const Preprocessed& code, int begin, int end, const Surroundings& around, Names& names)
      : code_(code),
        begin_(begin),
        end_(end),
        around_(around),
        names_(names),
        subjects_(code, end, around.is_class, names) {}

  DeclarationFacts read() {
    facts_.is_template = around_.is_template;
    const bool is_inert = read_head() && !is_virtual_;
    if (is_function_ && code_[end_ - 1] == "}" && !is_constant_ && !needs_its_body()) {
      facts_.function_body = code_.partner(end_ - 1);
    }
    facts_.keeps_its_class |= defines_outside_friend();
    if (is_inert && !has_emitting_attribute()) {
      facts_.condition = {std::move(declared_), subjects_.all()};
    } else if (!is_function_ && !around_.is_class) {
      facts_.standing_variables = std::move(declared_);
    }
    return std::move(facts_);
  }

 private:
  // Each of these returns whether the declaration does nothing unless it is used.
  bool read_head() {
    for (int at = begin_; at < end_;) {
      at = code_.after_attributes(at);
      const std::string_view token = code_[at];
      if (token == "template") {
        at = after_template_header(at);
      } else if (token == "using") {
        return read_using(at + 1);
      } else if (token == "namespace") {
        names_.kinds(code_.name(at + 1)).is_namespace = true;
        declared_ = {mention_of(code_.name(at + 1), Role::Namespace)};
        return true;
      } else if (token == "static_assert") {
        subjects_.add_every_type(at);
        return !around_.is_class;
      } else if (note_specifier(at)) {
        at = code_.is_any(at, {"decltype", "__decltype", "__typeof", "__typeof__", "explicit", "requires"}) &&
                     code_[at + 1] == "("
                 ? code_.next(at + 1)
                 : at + 1;
      } else if (is_class_key(token)) {
        const QualifiedName name = read_class_name(code_, at, end_);
        if (const int body = class_body(code_, at, end_);
            body >= 0 || name.end == end_ - 1 ||
            (token == "enum" && code_[name.end] == ":" && !around_.is_class)) {
          return read_class(at, name, body);
        }
        declare_type({.last = name.last}, false);
        at = code_[name.end] == ":" ? -1 : name.end;
      } else if (code_.is_word(at) || token == "::" || token == "~") {
        const QualifiedName name = read_name(code_, at, end_);
        at = code_.after_attributes(name.end);
        if (name.last < 0 && code_[at] == "operator") {
          return read_operator(name, at + 1);
        }
        if (name.last >= 0 && code_.is_any(at, {"(", ";", "=", ",", "[", "{", ":"})) {
          return read_declarator(name, at);
        }
      } else if (token == "(" && !(has_constraint_ && code_.is_any(at - 1, {"&&", "||"}))) {
        return read_nested_declarator(at);
      } else {
        at = code_.next(at);
      }
      if (at < 0) {
        return false;
      }
    }
    return false;
  }

  int after_template_header(int at) {
    if (code_[at + 1] != "<") {
      // An explicit instantiation emits code, and for a class that of every member.
      if (!is_extern_ && is_class_key(code_[at + 1])) {
        facts_.instantiated_class = read_class_name(code_, at + 1, end_).last;
      }
      return is_extern_ ? at + 1 : -1;
    }
    const int end = code_.after_angles(at + 1, end_);
    subjects_.note_template_header(at + 1, end);
    facts_.is_template |= end != at + 3;
    return end;
  }

  bool note_specifier(int at) {
    const std::string_view token = code_[at];
    bool is_specifier =
        code_.is_any(at, {"decltype", "__decltype", "__typeof", "__typeof__", "explicit", "typename"});
    const auto note = [&](bool& flag, bool applies) {
      flag |= applies;
      is_specifier |= applies;
    };
    note(is_typedef_, token == "typedef");
    note(is_extern_, token == "extern");
    note(is_static_, token == "static");
    note(is_friend_, token == "friend");
    note(is_const_, token == "const");
    note(is_virtual_, token == "virtual");
    note(has_constraint_, token == "requires");
    note(is_inline_, code_.is_any(at, {"inline", "__inline", "__inline__"}));
    note(is_constant_, code_.is_any(at, {"constexpr", "consteval"}));
    is_explicit_ |= token == "explicit" && code_[at + 1] != "(";
    return is_specifier;
  }

  bool read_using(int at) {
    if (code_[at] == "namespace") {
      return true;
    }
    if (code_[code_.after_attributes(at + 1)] == "=") {
      const QualifiedName type = read_name(code_, code_.after_attributes(at + 1) + 1, end_);
      const bool keeps_name =
          code_[type.last] == code_[at] && type.end == end_ - 1 && !roles_of(code_, type.last, names_).member;
      declare(at, keeps_name ? nullptr : &Kinds::alias);
      return true;
    }
    if (around_.is_class) {
      // It may inherit constructors.
      mark_convertible();
      return false;
    }
    const QualifiedName name = read_name(code_, at, end_);
    declare(name.last);
    return name.last >= 0 && name.end == end_ - 1;
  }

  bool read_class(int key, const QualifiedName& name, int body) {
    declare_type(name, true);
    subjects_.add_from_name(name);
    if (body < 0) {
      return true;
    }
    facts_.class_name = name.last;
    facts_.class_body = body;
    facts_.is_enumeration = code_[key] == "enum";
    if (facts_.is_enumeration) {
      for (int at = body + 1; at < code_.partner(body); at = code_.next(at)) {
        if (code_.is_any(at - 1, {"{", ","}) && code_.is_word(at)) {
          mark(at, &Kinds::value);
          if (!is_class_key(code_[key + 1])) {
            declare(at);
          }
        }
      }
    }
    if (is_typedef_) {
      declare_all(code_.next(body), end_, &Kinds::alias);
    }
    // An unnamed member type takes a number, which mangled names hold.
    return is_typedef_ ||
           (code_.next(body) == end_ - 1 && (name.last >= 0 || (!around_.is_class && facts_.is_enumeration)));
  }

  bool read_operator(const QualifiedName& name, int symbol) {
    int open = code_[symbol] == "(" ? symbol + 2 : symbol;
    while (open < end_ && code_[open] != "(") {
      open = code_.next(open);
    }
    is_function_ = true;
    facts_.parameters = open < end_ ? open : -1;
    if (open >= end_ || around_.is_class || !is_unemitted_function(open)) {
      return false;
    }
    subjects_.add_from_name(name);
    if (name.qualifiers.empty() && !code_.is_word(symbol) && !code_[symbol].starts_with('"')) {
      for (int at = symbol; at < open; ++at) {
        facts_.operator_symbol += code_[at];
      }
      subjects_.add_from_operands(open);
      facts_.hides = !subjects_.all().empty();
    }
    return true;
  }

  bool read_declarator(const QualifiedName& name, int at) {
    const int rest = code_.next(at);
    if (code_[at] == "(" && (code_.is_any(at + 1, {"*", "&"}) || code_[rest] == "(" ||
                             (code_[rest] == "[" && code_[rest + 1] != "["))) {
      return read_nested_declarator(at);
    }
    subjects_.add_from_name(name);
    if (code_[at] == "(" && !is_typedef_) {
      is_function_ = true;
      if (!name.qualifiers.empty() && code_[name.last] == code_[name.qualifiers.back()]) {
        facts_.parameters = at;
        return is_unemitted_function(at);
      }
      if (around_.class_name >= 0 && code_[name.last] == code_[around_.class_name]) {
        facts_.parameters = at;
        note_constructor(at);
        return false;
      }
      if (code_[begin_] == "template" || facts_.is_template || is_extern_ || code_[end_ - 1] == "}" ||
          holds_parameters(name, at)) {
        declare(name);
        facts_.function_name = name.last;
        facts_.parameters =
            facts_.is_template && code_[end_ - 1] != "}" && !holds_parameters(name, at) ? -1 : at;
        if (!around_.is_class && name.qualifiers.empty()) {
          subjects_.add_from_parameters(at);
          // Neither a specialization nor a deduction guide hides anything.
          facts_.hides = name.arguments < 0 && !names_.kinds(code_.name(name.last)).free.type &&
                         !subjects_.all().empty();
        }
        return is_unemitted_function(at);
      }
    }
    const auto kind = is_typedef_ ? &Kinds::alias : &Kinds::value;
    declare(name);
    mark(name.last, kind);
    const bool is_inert =
        (is_static_ || is_const_) && !is_extern_ && name.qualifiers.empty() && holds_plain_data(name.last);
    bool has_initializer = false;
    for (; at < end_ && code_[at] != ","; at = code_.next(at)) {
      has_initializer |= code_.is_any(at, {"=", "{"});
    }
    // A comma may also be one of the initializer's template arguments, which then count as names too.
    declare_all(at, end_, is_typedef_ ? kind : nullptr);
    if (around_.is_class) {
      // Its initializer runs at start-up.
      facts_.keeps_its_class = is_static_ && is_inline_ && !is_constant_ && !facts_.is_template;
      return is_typedef_;
    }
    // A variable may go unless its definition is emitted or its initializer runs. Neither holds for a
    // template, a bare extern declaration, a constant that is local to the file, or plain data that is.
    return is_typedef_ || is_inert || facts_.is_template || (is_extern_ && !has_initializer && at >= end_) ||
           (is_constant_ && !is_extern_ && (is_inline_ || name.qualifiers.empty()));
  }

  // Literals, in a type of the language's own: anything else may have a constructor that does something.
  bool holds_plain_data(int name) const {
    for (int at = code_.after_attributes(begin_); at < end_; at = code_.after_attributes(at + 1)) {
      if (code_.is_word(at) && at != name &&
          !code_.is_any(at, {"static", "const", "unsigned", "signed", "bool", "char", "short", "int", "long",
                             "float", "double", "size_t", "true", "false"})) {
        return false;
      }
    }
    return true;
  }

  // As in `void (*name)(int)`.
  bool read_nested_declarator(int open) {
    if (!is_typedef_) {
      return false;
    }
    declare_all(open, code_.partner(open), &Kinds::alias);
    return ends_without_second_declarator(open);
  }

  bool is_unemitted_function(int open) const {
    const bool has_body = code_[end_ - 1] == "}" || code_[end_ - 2] == "}" || code_[end_ - 2] == "default";
    const bool is_discardable = facts_.is_template || is_inline_ || is_constant_ || is_static_ ||
                                around_.is_class || around_.is_unnamed_namespace;
    return has_body ? is_discardable : ends_without_second_declarator(open);
  }

  bool ends_without_second_declarator(int at) const { return element_end(code_, at, end_) >= end_; }

  // `T a(b);` declares a function if b is a type, and otherwise a variable.
  bool holds_parameters(const QualifiedName& function, int open) const {
    const int first = code_.after_attributes(open + 1);
    if (code_.is_any(first, {")", "...", "const", "struct", "enum"}) || code_[function.last - 1] == "void") {
      return true;
    }
    const QualifiedName type = read_name(code_, first, end_);
    if (type.last < 0 || type.end < 0 || code_.is_any(first, {"new", "sizeof", "not"})) {
      return false;
    }
    const NameKinds& kinds = names_.kinds(code_.name(type.last));
    const bool is_type = kinds.is_type() ||
                         code_.is_any(type.last, {"void", "bool", "char", "int", "long", "float", "double"});
    return code_.is_word(type.end) || (is_type && code_.is_any(type.end, {"*", "&", "&&"})) ||
           (is_type && !kinds.free.value && (type.qualifiers.empty() || !kinds.member.value) &&
            code_.is_any(type.end, {",", ")", "="}));
  }

  void note_constructor(int open) {
    const int close = code_.partner(open);
    int second = element_end(code_, open + 1, close);
    const bool is_copy = code_[open + (code_[open + 1] == "const" ? 2 : 1)] == code_[around_.class_name] &&
                         code_.is_any(open + (code_[open + 1] == "const" ? 3 : 2), {"&", "&&"});
    bool takes_one = second < 0 || second == close;
    for (; !takes_one && second < close; ++second) {
      takes_one = code_.is_any(second, {"=", "..."});
    }
    if (takes_one && close > open + 1 && !is_explicit_ && !is_copy) {
      mark_convertible();
    }
  }

  void mark_convertible() {
    if (around_.class_name >= 0) {
      names_.kinds(code_.name(around_.class_name)).is_convertible = true;
    }
  }

  void mark(int at, bool Kinds::* kind) {
    if (at >= 0 && kind != nullptr) {
      NameKinds& both = names_.kinds(code_.name(at));
      Kinds& kinds = role() == Role::Member ? both.member : both.free;
      kinds.*kind = true;
    }
  }

  void declare(int at, bool Kinds::* kind = nullptr) {
    mark(at, kind);
    if (at >= 0) {
      declared_.push_back(mention_of(code_.name(at), role()));
    }
  }

  Role role() const { return around_.is_class && !is_friend_ ? Role::Member : Role::Free; }

  void declare(const QualifiedName& name) {
    if (name.qualifiers.empty()) {
      declare(name.last);
      return;
    }
    const Roles roles = roles_of(code_, name.last, names_);
    if (roles.member) {
      declared_.push_back(mention_of(code_.name(name.last), Role::Member));
    }
    if (roles.free && code_[name.last - 2] != ">") {
      declared_.push_back(mention_of(code_.name(name.last), Role::Free));
    }
  }

  // A qualified one was declared before, and `struct Name*` in a class is no member.
  void declare_type(const QualifiedName& name, bool stands_alone) {
    if (name.last >= 0 && (stands_alone || !around_.is_class)) {
      declare(name);
      if (name.qualifiers.empty()) {
        mark(name.last, &Kinds::type);
      }
    }
  }

  void declare_all(int begin, int end, bool Kinds::* kind) {
    for (int at = begin; at < end; ++at) {
      if (code_.is_word(at)) {
        declare(at, kind);
      }
    }
  }

  // A declaration outside the class may let code call it without ever naming the class. A template's friend
  // exists only once the template is used.
  bool defines_outside_friend() const {
    if (!is_friend_ || around_.is_template || around_.class_name < 0 || code_[end_ - 1] != "}") {
      return false;
    }
    for (int at = begin_; at < code_.partner(end_ - 1); ++at) {
      if (code_[at] == code_[around_.class_name]) {
        return false;
      }
    }
    return true;
  }

  // Its type comes from it, or it is no host code.
  bool needs_its_body() const {
    for (int at = begin_; at < code_.partner(end_ - 1); ++at) {
      if (code_.is_any(at, {"auto", "try"}) ||
          (code_.is_any(at, {"device", "global"}) && code_[at - 2] == "(")) {
        return true;
      }
    }
    return false;
  }

  // A kernel that is no template is emitted too.
  bool has_emitting_attribute() const {
    for (int at = begin_; at < end_; at = code_.next(at)) {
      for (int inner = at, end = code_.after_attributes(at); inner < end; ++inner) {
        std::string_view word = code_[inner];
        word = word.starts_with("__") && word.ends_with("__") ? word.substr(2, word.size() - 4) : word;
        if (std::ranges::contains(pruning_facts().emitting_attributes, word) ||
            (word == "global" && !facts_.is_template)) {
          return true;
        }
      }
    }
    return false;
  }

  const Preprocessed& code_;
  int begin_;
  int end_;
  const Surroundings& around_;
  Names& names_;
  DeclarationFacts facts_;
  std::vector<Mention> declared_;
  Subjects subjects_;
  bool is_typedef_ = false;
  bool is_extern_ = false;
  bool is_static_ = false;
  bool is_virtual_ = false;
  bool is_function_ = false;
  bool is_friend_ = false;
  bool is_const_ = false;
  bool is_inline_ = false;
  bool is_constant_ = false;
  bool is_explicit_ = false;
  bool has_constraint_ = false;
};

}  // namespace

DeclarationFacts read_declaration(const Preprocessed& code, int begin, int end, const Surroundings& around,
                                  Names& names) {
  return Reader(code, begin, end, around, names).read();
}

}  // namespace gpubuild::prune
