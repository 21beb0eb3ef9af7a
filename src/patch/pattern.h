#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "patch/keywords.h"
#include "syntax/source.h"

namespace gpubuild::patch {

// '*' stands for any text and '?' for one byte.
bool glob_matches(std::string_view glob, std::string_view text);

struct Match {
  Span span;
  Span focus;  // what a rewrite replaces: the part in {{ }}, or all of it
  std::map<std::string, Span, std::less<>> captures;
};

// A sequence of tokens and captures. docs/writing-rules.md has the syntax.
class Pattern {
 public:
  // Throws Error saying what is wrong with it.
  Pattern(std::string_view text, Language language);

  Language language() const { return language_; }
  std::optional<Match> match_at(const Source& source, int index) const;
  // In live code, in order. One match may lie inside another.
  std::vector<Match> find_all(const Source& source) const;
  std::vector<RequiredToken> required_tokens() const;
  bool captures(std::string_view name) const;

 private:
  enum class Kind {
    Literal,
    Text,
    OneOf,
    Word,
    String,
    Number,
    Operand,
    Argument,
    Arguments,
    FocusStart,
    FocusEnd
  };
  struct Element {
    Kind kind;
    std::string name;
    Strings spellings;  // in OneOf, a glob of a string keeps its quotes
  };
  struct Attempt;

  void add_literals(std::string_view text);
  std::size_t add_capture(std::string_view text);
  void choose_probe();
  bool fits(const Element& element, const Source& source, int index) const;
  bool match_from(std::size_t element, int index, Attempt& attempt) const;

  Language language_;
  std::vector<Element> elements_;
  std::size_t anchor_ = 0;  // the first element that is a single token
  // The first bytes that the token so far past the anchor can have: a quick test of the most telling one.
  int probe_offset_ = 0;
  std::bitset<256> probe_bytes_ = std::bitset<256>().set();
};

// The $names in a replacement.
Strings names_in(std::string_view replacement);
std::string expand(std::string_view replacement, const Match& match, const Source& source);

}  // namespace gpubuild::patch
