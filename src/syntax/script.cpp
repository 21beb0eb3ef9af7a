#include "syntax/script.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/lists.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

constexpr std::size_t largest_script = 1 << 20;

// The runs of letters, digits and underscores.
void for_each_name(std::string_view text, const std::function<void(std::string_view)>& visit) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t size =
        std::ranges::find_if_not(text.substr(at), is_word_char) - text.substr(at).begin();
    if (size > 0) {
      visit(text.substr(at, size));
    }
    at += size;
  }
}

bool any_word(const std::vector<Script::Statement>& statements,
              const std::function<bool(const std::string&)>& test) {
  return std::ranges::any_of(
      statements, [&](const Script::Statement& each) { return std::ranges::any_of(each.words, test); });
}

bool names_archs(std::string_view word) {
  return contains_any(to_lower(word),
                      {"-arch", "cuda_arch", "gpu_arch", "nvcc_arch", "gencode", "sm_", "compute_"});
}

// A tab starts a recipe only after a rule's line, which conditionals do not end.
class Recipes {
 public:
  bool holds(const Strings& words, bool after_tab) {
    const bool was_defining = defining_;
    defining_ = words[0] == "define" || (defining_ && words[0] != "endef");
    if (was_defining || defining_ || (after_tab && in_rule_)) {
      return true;
    }
    if (!std::ranges::contains(Strings{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, words[0])) {
      const auto mark =
          std::ranges::find_if(words, [](const std::string& word) { return contains_any(word, {":", "="}); });
      in_rule_ = mark != words.end() && !mark->ends_with('=') && mark->contains(':');
    }
    return false;
  }

 private:
  bool in_rule_ = false;
  bool defining_ = false;
};

}  // namespace

Script::Script(std::string text, Language language) : language_(language) {
  const Source source(std::move(text), language, {});
  const bool is_cmake = language == Language::CMake;
  Recipes recipes;
  for (int first = 0, last = 0; first < source.size(); first = last + (is_cmake ? 0 : 1)) {
    last = std::min(is_cmake ? source.next(first + 1) : source.line_end(first), source.size());
    Statement statement{.line = source.line_of(source.token(first).begin),
                        .is_conditional = source.token(first).branch != 0};
    for (int i = first; i < last; ++i) {
      if (!is_cmake || source.token(i).kind != TokenKind::Punct) {
        statement.words.push_back(is_cmake && i == first ? to_lower(source[i])
                                                         : std::string(source.content(i)));
      }
    }
    const bool is_docstring = language == Language::Python && last == first + 1 && source.is_string(first);
    if (!statement.words.empty() && !is_docstring) {
      statement.is_recipe = language == Language::Make &&
                            recipes.holds(statement.words, source.indentation(first).starts_with('\t'));
      statements_.push_back(std::move(statement));
    }
  }
}

Script Script::read(const std::string& path, Language language) {
  return {try_read(path, largest_script).value_or(""), language};
}

std::optional<Script::Assignment> Script::assignment_in(const Statement& statement) const {
  const Strings& words = statement.words;
  const auto from = [&](std::size_t name, std::size_t value, bool is_default) {
    const auto first = words.begin() + static_cast<std::ptrdiff_t>(std::min(value, words.size()));
    return Assignment{words[name], Strings(first, std::find(first, words.end(), "CACHE")), is_default};
  };
  if (language_ != Language::CMake) {
    const std::size_t name = words[0] == "export" || words[0] == "override" ? 1 : 0;
    const bool assigns = words.size() > name + 1 && !statement.is_recipe &&
                         std::ranges::contains(Strings{"=", ":=", "::=", "?=", "+="}, words[name + 1]);
    return assigns ? std::optional(from(name, name + 2, words[name + 1] != "+=" && words[0] != "override"))
                   : std::nullopt;
  }
  if (words.size() > 1 && words[0] == "option") {
    return words.size() > 3 ? from(1, 3, true) : Assignment{words[1], {"OFF"}, true};
  }
  if (words.size() > 1 && (words[0] == "set" || words[0] == "foreach")) {
    return from(1, 2, words[0] == "set");
  }
  if (words.size() > 2 && (words[0] == "list" || words[0] == "string") && words[1] == "APPEND") {
    return from(2, 3, false);
  }
  if (words.size() > 5 && words[0] == "string" && words[1] == "REPLACE") {
    return from(4, 5, false);
  }
  return std::nullopt;
}

std::vector<Script::Assignment> Script::assignments() const {
  std::vector<Assignment> all;
  for (const Statement& statement : statements_) {
    if (std::optional<Assignment> assignment = assignment_in(statement)) {
      all.push_back(std::move(*assignment));
    }
  }
  return all;
}

std::vector<Script::Statement> Script::commands(std::string_view name) const {
  std::vector<Statement> found;
  std::ranges::copy_if(statements_, std::back_inserter(found),
                       [&](const Statement& each) { return each.words[0] == name; });
  return found;
}

bool Script::mentions(std::string_view text) const {
  return any_word(statements_, [&](const std::string& word) { return word.contains(text); });
}

bool Script::mentions_any_case(std::string_view lower_case_text) const {
  return any_word(statements_,
                  [&](const std::string& word) { return to_lower(word).contains(lower_case_text); });
}

bool Script::has_word(std::string_view word) const {
  return any_word(statements_, [&](const std::string& text) {
    bool found = false;
    for_each_name(text, [&](std::string_view name) { found |= name == word; });
    return found;
  });
}

void Script::include(const Script& other) {
  append(statements_, other.statements_);
}

std::string Script::expand(std::string_view text) const {
  constexpr int deepest = 8;
  constexpr std::size_t longest = 1 << 16;
  std::string result(text);
  const std::vector<Assignment> all = result.contains('$') ? assignments() : std::vector<Assignment>();
  for (int depth = 0; depth < deepest && result.contains('$'); ++depth) {
    for (const Assignment& each : all) {
      for (const std::string& reference : {"$(" + each.name + ")", "${" + each.name + "}"}) {
        if (result.size() < longest && result.contains(reference)) {
          result = replace_all(result, reference, join(each.value, " "));
        }
      }
    }
  }
  return result;
}

std::vector<Script::Statement> Script::uses_of(const std::string& variable) const {
  std::multimap<std::string, std::size_t, std::less<>> readers;  // by the names that each statement reads
  for (std::size_t index = 0; index < statements_.size(); ++index) {
    const std::optional<Assignment> assignment = assignment_in(statements_[index]);
    for (const std::string& word : assignment ? assignment->value : statements_[index].words) {
      for_each_name(word, [&](std::string_view name) { readers.emplace(name, index); });
    }
  }
  std::set<std::size_t> found;
  for (Strings pending{variable}; !pending.empty();) {
    const auto [first, last] = readers.equal_range(pending.back());
    pending.pop_back();
    for (const auto& [name, index] : std::ranges::subrange(first, last)) {
      if (!found.insert(index).second) {
        continue;
      }
      if (const std::optional<Assignment> assignment = assignment_in(statements_[index])) {
        pending.push_back(assignment->name);
      }
    }
  }
  std::vector<Statement> uses;
  std::ranges::transform(found, std::back_inserter(uses),
                         [&](std::size_t index) { return statements_[index]; });
  return uses;
}

bool Script::is_tested(const std::string& variable) const {
  return std::ranges::any_of(uses_of(variable), [&](const Statement& use) {
    const std::string text = to_lower(join(use.words, " "));
    return starts_with_any(text, {"if", "else", "@if", "cmake_dependent_option"}) ||
           contains_any(text, {"$(if ", "$(filter", "$(findstring", "$<bool:", "$<if:",
                               "-$(" + to_lower(variable) + ")", "_$(" + to_lower(variable) + ")"});
  });
}

bool Script::reaches_arch_option(const std::string& variable) const {
  const std::vector<Statement> uses = uses_of(variable);
  std::set<std::string, std::less<>> carriers{variable};
  for (const Statement& use : uses) {
    if (const std::optional<Assignment> assignment = assignment_in(use)) {
      carriers.insert(assignment->name);
    }
  }
  const auto is_read_as_archs = [&](const Statement& use) {
    // These hand the value to words that do not name it.
    const bool passes_it_on =
        names_archs(use.words[0]) && !assignment_in(use) && language_ == Language::CMake;
    const bool loops =
        contains_any(join(use.words, " "), {"$(foreach", "$(addprefix", "$(patsubst", "$(subst"});
    for (std::size_t i = 1; i < use.words.size(); ++i) {
      bool carries = false;
      for_each_name(use.words[i], [&](std::string_view name) { carries |= carriers.contains(name); });
      const std::string& previous = use.words[i - 1];
      const bool takes_value =
          names_archs(previous) && std::ranges::none_of(previous, is_digit) && !previous.contains('$');
      if (carries && use.words[i].contains('$') &&
          (passes_it_on || takes_value || names_archs(loops ? join(use.words, " ") : use.words[i]))) {
        return true;
      }
    }
    return false;
  };
  return uses.empty() ? contains_any(to_lower(variable), {"cuda", "gpu", "nvcc", "compute"})
                      : std::ranges::any_of(uses, is_read_as_archs);
}

}  // namespace gpubuild
