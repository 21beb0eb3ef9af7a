#include "launcher/prune/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "launcher/prune/preprocessed.h"
#include "launcher/prune/shapes.h"

namespace gpubuild::prune {
namespace {

class Outliner {
 public:
  Outliner(Outline& outline, Names& names)
      : outline_(outline), code_(outline.code), entries_(outline.entries), names_(names) {}

  void read_scope(int at, int limit, const Surroundings& around, int parent) {
    while (at < limit) {
      const std::string_view token = code_[at];
      if (token == ";") {
        ++at;
      } else if (around.is_class && (token == "public" || token == "private" || token == "protected")) {
        at += 2;
      } else if (Surroundings inner; const int open = block_at(at, around, inner)) {
        read_scope(open + 1, code_.partner(open), inner, parent);
        at = code_.next(open);
      } else {
        const int end = declaration_end(code_, at, limit);
        add(at, end, around, parent);
        at = end;
      }
    }
  }

 private:
  // The '{' of a namespace or a linkage block that starts here, or 0. Those always stay.
  int block_at(int at, const Surroundings& around, Surroundings& inner) {
    if (code_[at] == "extern" && code_[at + 1].starts_with('"') && code_[at + 2] == "{") {
      inner = around;
      return at + 2;
    }
    const bool is_inline = code_[at] == "inline";
    at += is_inline ? 1 : 0;
    if (code_[at] != "namespace") {
      return 0;
    }
    inner = around;
    for (at = code_.after_attributes(at + 1); code_.is_word(at) || code_[at] == "::";
         at = code_.after_attributes(at + 1)) {
      if (code_.is_word(at) && code_[at] != "inline") {
        NameKinds& kinds = names_.kinds(code_.name(at));
        kinds.is_namespace = true;
        kinds.is_inline_namespace |= is_inline || code_[at - 1] == "inline";
        inner.namespaces.push_back(code_.name(at));
      }
    }
    inner.is_unnamed_namespace |= inner.namespaces == around.namespaces;
    return code_[at] == "{" ? at : 0;
  }

  void add(int begin, int end, const Surroundings& around, int parent) {
    DeclarationFacts facts = read_declaration(code_, begin, end, around, names_);
    if (facts.instantiated_class >= 0) {
      outline_.instantiated_classes.push_back(code_.name(facts.instantiated_class));
    }
    OutlineEntry entry{.begin = begin, .end = end, .own = {.parameters = facts.parameters}, .parent = parent};
    if (code_.is_library(begin, end)) {
      describe_library_entry(facts, around, entry);
    } else {
      describe_other_entry(facts, around, entry);
    }
    for (const NameId name : around.namespaces) {
      if (entry.condition) {
        entry.condition->subjects.push_back({name, Subject::Place::Namespace});
      } else {
        outline_.in_use.push_back(mention_of(name, Role::Namespace));
      }
    }
    const std::size_t index = entries_.size();
    const int body = entry.is_enumeration ? -1 : entry.class_body;
    entries_.push_back(std::move(entry));
    if (body >= 0) {
      read_scope(body + 1, code_.partner(body),
                 {.is_class = true, .is_template = facts.is_template, .class_name = facts.class_name},
                 static_cast<int>(index));
    }
    entries_[index].members_end = static_cast<int>(entries_.size());
  }

  void describe_library_entry(DeclarationFacts& facts, const Surroundings& around, OutlineEntry& entry) {
    entry.class_body = facts.class_body;
    entry.is_enumeration = facts.is_enumeration;
    if (const int open = facts.function_body;
        open >= 0 && open + 2 < entry.end && code_.is_seldom_used(open)) {
      entry.seldom_used_body = open;
    }
    if (facts.function_name >= 0 && around.namespaces.empty() && !around.is_class) {
      global_functions_.insert(code_.name(facts.function_name));
    }
    for (int owner = entry.parent; facts.keeps_its_class && owner >= 0; owner = entries_[owner].parent) {
      if (entries_[owner].condition) {
        for (const Subject& subject : entries_[owner].condition->subjects) {
          outline_.in_use.push_back(mention_of(subject.name, Role::Namespace));
        }
        entries_[owner].condition.reset();
      }
    }
    // The host registers a device's variables, though it may declare them another way.
    append(outline_.in_use, facts.standing_variables);
    entry.condition = std::move(facts.condition);
    entry.own.name = entry.condition && code_[facts.function_name - 1] != "::" ? facts.function_name : -1;
    if (entry.condition && facts.hides) {
      keep_hiding(facts, around, entry);
    }
  }

  void describe_other_entry(const DeclarationFacts& facts, const Surroundings& around, OutlineEntry& entry) {
    // One that declares a library's function again takes its linkage and attributes from there.
    if (const int name = facts.function_name; name >= 0 && around.namespaces.empty() && !around.is_class &&
                                              code_[name - 1] != "::" &&
                                              !global_functions_.contains(code_.name(name))) {
      entry.own.name = name;
    }
    for (int at = entry.begin; at < entry.end; ++at) {
      outline_.converts_to_any |= code_[at] == "operator" && converts_to_parameter(entry.begin, at);
      outline_.calls_seldom_used |=
          code_[at - 1] == "::" && std::ranges::contains(pruning_facts().seldom_used_entries, code_[at]);
    }
  }

  // As in `template <class T> operator T&()`.
  bool converts_to_parameter(int begin, int keyword) const {
    for (int at = keyword - 1; at >= begin && !code_.is_any(at, {";", "{", "}"}); --at) {
      if (code_[at] == "template" && code_[at + 1] == "<") {
        return code_.is_word(keyword + 1);
      }
    }
    return code_[keyword + 1] == "auto";
  }

  // A function hides those of its name in the namespaces around it, and makes that name an overloaded one,
  // whatever it takes.
  void keep_hiding(const DeclarationFacts& facts, const Surroundings& around, OutlineEntry& entry) {
    const std::string& symbol = facts.operator_symbol;
    const NameId name = symbol.empty() ? code_.name(facts.function_name) : 0;
    const std::size_t number =
        overload_sets_.try_emplace({around.namespaces, name, symbol}, overload_sets_.size()).first->second;
    const bool is_unary = symbol == "!" || symbol == "~" || symbol == "++" || symbol == "--";
    // Numbered, since a using-declaration may bring two of them into one namespace.
    entry.stand_in =
        fmt::format(" template <class T> typename T::no_such_type_{} {}(T{});", number,
                    symbol.empty() ? std::string(code_[facts.function_name]) : "operator" + symbol,
                    is_unary ? "" : ", T");
  }

  Outline& outline_;
  const Preprocessed& code_;
  std::vector<OutlineEntry>& entries_;
  Names& names_;
  std::map<std::tuple<std::vector<NameId>, NameId, std::string>, std::size_t> overload_sets_;
  std::set<NameId> global_functions_;  // the libraries'
};

}  // namespace

Outline outline_of(std::string_view text, const IsLibrary& is_library, Names& names) {
  Outline outline{Preprocessed(text, is_library, names)};
  Outliner(outline, names).read_scope(0, outline.code.size(), {}, -1);
  return outline;
}

std::vector<Mention> mentions_in(const OutlineEntry& entry, const Preprocessed& code, const Names& names) {
  std::vector<Mention> mentions;
  const int body = std::max(entry.class_body, entry.seldom_used_body);
  add_mentions(code, entry.begin, body < 0 ? entry.end : body, entry.own, names, mentions);
  if (body >= 0) {
    add_mentions(code, code.partner(body), entry.end, {}, names, mentions);
  }
  for (int at = body + 1; entry.is_enumeration && at < code.partner(body); at = code.next(at)) {
    // An enumerator's own name refers to nothing.
    if (!code.is_any(at - 1, {"{", ","}) || !code.is_any(at + 1, {"=", ",", "}"})) {
      add_mentions(code, at, code.next(at), {}, names, mentions);
    }
  }
  return mentions;
}

}  // namespace gpubuild::prune
