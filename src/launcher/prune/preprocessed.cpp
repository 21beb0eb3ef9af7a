#include "launcher/prune/preprocessed.h"

#include <algorithm>
#include <utility>

#include "base/embedded.h"
#include "base/error.h"
#include "base/json.h"

namespace gpubuild::prune {

static void fields(Fields& f, PruningFacts& facts) {
  f("libraries", facts.libraries);
  f("compilers_headers", facts.compilers_headers);
  f("preprocessed_pragmas", facts.preprocessed_pragmas);
  f("column_readers", facts.column_readers);
  f("seldom_used", facts.seldom_used);
  f("seldom_used_entries", facts.seldom_used_entries);
  f("plain_flags", facts.plain_flags);
  f("implied_names", facts.implied_names);
  f("emitting_attributes", facts.emitting_attributes);
  f("standing_pragmas", facts.standing_pragmas);
  f("attached_pragmas", facts.attached_pragmas);
}

const PruningFacts& pruning_facts() {
  constexpr const char* path = "profiles/pruning.json";
  static const auto facts = Fields::read<PruningFacts>(embedded_file(path), path, Fields::Unknown::Refuse);
  return facts;
}

namespace {

constexpr std::size_t deepest_nesting = 512;

class Origin {
 public:
  explicit Origin(const IsLibrary& is_known) : is_known_(is_known) {}

  void follow(const LineMarker& marker) {
    depth_ += marker.step;
    if (marker.file != std::exchange(file_, marker.file)) {
      is_library_ = depth_ > 0 && is_known_(file_);
      is_seldom_used_ = is_library_ && contains_any(file_, pruning_facts().seldom_used);
    }
  }
  bool is_library() const { return is_library_; }
  bool is_seldom_used() const { return is_seldom_used_; }

 private:
  const IsLibrary& is_known_;
  std::string_view file_;
  int depth_ = 0;
  bool is_library_ = false;
  bool is_seldom_used_ = false;
};

}  // namespace

LineMarker::LineMarker(std::string_view line) {
  const std::string_view rest = after(line, "\"");
  file = rest.substr(0, rest.rfind('"'));
  const std::string_view flags = rest.substr(file.size());
  step = (flags.contains("1") ? 1 : 0) - (flags.contains("2") ? 1 : 0);
}

std::set<std::string> files_included_by(std::string_view text) {
  std::set<std::string> files;
  for (text = after(text, "\n# "); !text.empty(); text = after(text, "\n# ")) {
    const LineMarker marker(before(text, "\n"));
    if (is_digit(text.front()) && marker.step > 0 && !marker.file.starts_with('<')) {
      if (marker.file.contains("\\")) {
        throw Error("a header's name is not plain");
      }
      files.emplace(marker.file);
    }
  }
  return files;
}

Preprocessed::Preprocessed(std::string_view text, const IsLibrary& is_library, Names& names)
    : text_(text), tokens_(lex(text, Language::Cpp)) {
  names_.reserve(tokens_.size());
  others_before_.reserve(tokens_.size() + 1);
  Origin origin(is_library);
  bool follows_unknown_pragma = false;
  std::size_t kept = 0;
  for (int at = 0; at < size(); ++at) {
    if (tokens_[at].place == TokenPlace::Code) {
      names_.push_back(is_word(at) ? names.id_of((*this)[at]) : 0);
      const bool is_other = std::exchange(follows_unknown_pragma, false) || !origin.is_library();
      others_before_.push_back(others_before_.back() + (is_other ? 1 : 0));
      is_seldom_used_.push_back(origin.is_seldom_used());
      tokens_[kept++] = tokens_[at];
      continue;
    }
    const int hash = at;
    while (tokens_[at].kind != TokenKind::End) {
      ++at;
    }
    const Stretch directive{tokens_[hash].begin, tokens_[at].begin};
    const std::string_view line = text.substr(directive.begin, directive.end - directive.begin);
    const std::string_view pragma = (*this)[hash + 1] == "pragma" ? trim(after(line, "pragma")) : "";
    if (starts_with_any(pragma, pruning_facts().attached_pragmas)) {
      continue;
    }
    standing_.push_back(directive);
    if (tokens_[hash + 1].kind == TokenKind::Number) {
      origin.follow(LineMarker(line));
    } else if (!starts_with_any(pragma, pruning_facts().standing_pragmas)) {
      follows_unknown_pragma = true;
      for (int word = hash; word < at; ++word) {
        names_in_pragmas_.push_back(names.id_of((*this)[word]));
      }
    }
  }
  tokens_.resize(kept);
  pair_brackets();
  note_namespaces(names);
}

// In every scope, also within functions.
void Preprocessed::note_namespaces(Names& names) const {
  bool names_a_namespace = false;
  for (int at = 0; at < size(); ++at) {
    if (!is_word(at)) {
      names_a_namespace &= is_any(at, {"::", "="});
    } else if (names_a_namespace) {
      names.kinds(name(at)).is_namespace = true;
    } else {
      names_a_namespace = is_any(at, {"namespace"});
      names.kinds(name(at)).may_name_type |= !is_any(at + 1, {"::", "("});
    }
  }
}

void Preprocessed::pair_brackets() {
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  std::vector<int> open;
  for (int at = 0; at < size(); ++at) {
    const char c = text_[tokens_[at].begin];
    if (c == '(' || c == '[' || c == '{') {
      open.push_back(at);
      if (open.size() > deepest_nesting) {
        throw Error("its brackets nest too deeply");
      }
    } else if (c == ')' || c == ']' || c == '}') {
      if (open.empty() || (*this)[open.back()][0] != openers[closers.find(c)]) {
        throw Error("its brackets do not pair up");
      }
      tokens_[at].partner = open.back();
      tokens_[open.back()].partner = at;
      open.pop_back();
    }
  }
  if (!open.empty()) {
    throw Error("its brackets do not pair up");
  }
}

// A less-than sign after a name is taken to open arguments too. Nothing closes it, so the caller learns of
// it.
int Preprocessed::after_angles(int open, int end) const {
  int depth = 1;
  for (int at = open + 1; at < end && (*this)[at] != ";"; at = next(at)) {
    const std::string_view token = (*this)[at];
    depth += (token == "<" && is_word(at - 1) ? 1 : 0) - (token == ">" ? 1 : 0);
    if (depth == 0) {
      return at + 1;
    }
  }
  return -1;
}

int Preprocessed::after_attributes(int at) const {
  for (;;) {
    const std::string_view token = (*this)[at];
    if (token == "[" && (*this)[at + 1] == "[") {
      at = next(at);
    } else if (token == "__attribute__" || token == "__attribute" || token == "alignas" ||
               token == "__asm__" || token == "__asm" || token == "asm") {
      at = next(at + 1);
    } else {
      return at;
    }
  }
}

}  // namespace gpubuild::prune
