#include "compile/outline.h"

#include <fmt/core.h>

#include <set>
#include <string>
#include <tuple>

#include "compile/mentions.h"
#include "compile/pruning_facts.h"

namespace gpubuild {
namespace {

class Outliner {
 public:
  Outliner(std::string_view text, Names& names) : code_(text, names), names_(names) {
    for (const std::string& name : pruning_facts().seldom_used_entries) {
      seldom_used_entries_.push_back(names.id_of(name));
    }
  }

  Outline run() {
    read_scope(0, code_.size(), {}, -1);
    return {std::move(entries_), code_.standing_directives(), code_.names_in_pragmas(), tests_expressions_,
            calls_seldom_used_};
  }

 private:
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
    const bool is_library = code_.is_library(begin, end);
    DeclarationFacts facts = read_declaration(code_, begin, end, around, names_);
    int own_name = facts.condition ? facts.function_name : -1;
    if (own_name >= 0 && around.namespaces.empty() && is_library) {
      global_functions_.insert(code_.name(own_name));
    }
    if (!is_library) {
      // It may declare a library's function again, and takes its linkage and attributes from there.
      if (own_name >= 0 && (!around.namespaces.empty() || code_[own_name - 1] == "::" ||
                            global_functions_.contains(code_.name(own_name)))) {
        own_name = -1;
      }
      facts = {};
      for (int at = begin; at < end; ++at) {
        tests_expressions_ |= code_.is_any(at, {"declval", "requires"});
        calls_seldom_used_ |=
            code_.is_word(at) && has(seldom_used_entries_, code_.name(at)) && code_[at - 1] == "::";
      }
    }
    for (int owner = parent; facts.runs_at_start_up && owner >= 0; owner = entries_[owner].parent) {
      entries_[owner].condition = {};
    }
    OutlineEntry entry{code_.stretch(begin, end), facts.condition.value_or(Condition()), parent};
    if (facts.condition && facts.hides) {
      keep_hiding(facts, around, entry);
    }
    for (const NameId name : around.namespaces) {
      entry.mentions.push_back(mention_of(name, Role::Namespace));
      if (facts.condition) {
        entry.condition.subjects.push_back({name, Subject::Place::Namespace});
      }
    }
    if (const int open = facts.function_body; open >= 0 && open + 2 < end && code_.is_seldom_used(open)) {
      entry.seldom_used_body = code_.stretch(open + 1, end - 1);
      add_mentions(code_, begin, end, own_name, names_, entry.body_mentions);
      end = open;
    }
    const int body = facts.class_body;
    add_mentions(code_, begin, body < 0 ? end : body, own_name, names_, entry.mentions);
    if (body >= 0) {
      add_mentions(code_, code_.partner(body), end, -1, names_, entry.mentions);
    }
    for (int at = body + 1; facts.is_enumeration && at < code_.partner(body); at = code_.next(at)) {
      if (!code_.is_any(at - 1, {"{", ","}) || !code_.is_any(at + 1, {"=", ",", "}"})) {
        add_mentions(code_, at, code_.next(at), -1, names_, entry.mentions);
      }
    }
    const int index = static_cast<int>(entries_.size());
    entries_.push_back(std::move(entry));
    if (body >= 0 && !facts.is_enumeration) {
      read_scope(body + 1, code_.partner(body),
                 {.is_class = true, .is_template = facts.is_template, .class_name = facts.class_name}, index);
    }
    entries_[index].members_end = static_cast<int>(entries_.size());
  }

  // The first function of a name in a namespace hides those in the namespaces around it, whatever it takes.
  void keep_hiding(const DeclarationFacts& facts, const Surroundings& around, OutlineEntry& entry) {
    const std::string& symbol = facts.operator_symbol;
    const NameId name = symbol.empty() ? code_.name(facts.function_name) : 0;
    if (!first_functions_.emplace(around.namespaces, name, symbol).second) {
      return;
    }
    const bool is_unary = symbol == "!" || symbol == "~" || symbol == "++" || symbol == "--";
    entry.stand_in =
        fmt::format(" template <class T> typename T::no_such_type {}(T{});",
                    symbol.empty() ? std::string(code_[facts.function_name]) : "operator" + symbol,
                    is_unary ? "" : ", T");
  }

  Preprocessed code_;
  Names& names_;
  std::vector<OutlineEntry> entries_;
  std::set<std::tuple<std::vector<NameId>, NameId, std::string>> first_functions_;
  std::set<NameId> global_functions_;  // the libraries'
  std::vector<NameId> seldom_used_entries_;
  bool calls_seldom_used_ = false;
  bool tests_expressions_ = false;
};

}  // namespace

Outline outline_of(std::string_view text, Names& names) {
  return Outliner(text, names).run();
}

}  // namespace gpubuild
