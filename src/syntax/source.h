#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/os.h"
#include "base/version.h"
#include "syntax/lexer.h"

namespace gpubuild {

// The versions that source is repaired for. Without `cuda` or `torch`, the rules for it do not fire. The
// other tools count as their newest release when unknown, since those repairs also suit older ones.
struct PatchTarget {
  Os os = Os::Linux;
  Version cuda;
  Version torch;
  Version python;
  Version numpy;
  Version cmake;
  Version gcc;  // the release of libstdc++
};

// A set of compiler passes: one bit for the host pass and one for each generation of GPU.
using Passes = std::uint16_t;

// One arm of an #if, or a block of a script. Branch 0 is the whole file.
struct Branch {
  int parent = -1;
  int opener = -1;          // the first token of the line that opens it
  Passes passes = 0;        // those that may reach it; none if the target never does
  bool certain = true;      // it is reached whatever the options
  bool by_version = false;  // an undecided test of a version leads here, so it may be meant for other targets
};

// The tokens first ... last - 1.
struct Span {
  int first = 0;
  int last = 0;

  int size() const { return last - first; }
};

// A file as the target sees it. C++ that the target does not compile has no tokens. An index out of range is
// fine wherever one is taken: it stands for an End with no text.
class Source {
 public:
  static constexpr int nesting_limit = 256;

  Source(std::string text, Language language, const PatchTarget& target);

  const std::string& text() const { return text_; }
  Language language() const { return language_; }
  // Brackets or branches nest past the limit. There are then no tokens.
  bool too_deep() const { return too_deep_; }
  int size() const { return static_cast<int>(tokens_.size()); }

  const Token& token(int index) const { return index >= 0 && index < size() ? tokens_[index] : outside; }
  std::string_view operator[](int index) const {
    return {text_.data() + token(index).begin, token(index).size};
  }
  // With the comments and spaces between the tokens.
  std::string_view operator[](Span span) const;
  bool is_word(int index) const { return token(index).kind == TokenKind::Word; }
  bool is_string(int index) const { return token(index).kind == TokenKind::String; }
  bool is_end(int index) const { return token(index).kind == TokenKind::End; }
  bool is_any(int index, std::initializer_list<std::string_view> spellings) const;
  bool reads(int index, std::initializer_list<std::string_view> sequence) const;
  // A string without its prefix and quotes; any other token as it is.
  std::string_view content(int index) const;

  // Where the word stands, in order.
  const std::vector<int>& places_of(std::string_view word) const;

  int parent(int index) const { return token(index).parent; }
  int partner(int index) const { return token(index).partner; }
  bool closes(int index) const;
  // The next token at the same depth of brackets.
  int next(int index) const { return partner(index) > index ? partner(index) + 1 : index + 1; }
  // The comma-separated parts inside the bracket.
  std::vector<Span> arguments(int open) const;
  // The End of the directive or logical line.
  int line_end(int index) const;

  const Branch& branch(int id) const { return branches_[id]; }
  const Branch& branch_at(int index) const { return branches_[token(index).branch]; }
  bool is_live(int index) const { return branch_at(index).passes != 0; }
  // Whether `index` is in the branch of `outer`, or in one inside it.
  bool is_under_branch_of(int index, int outer) const;

  int line_of(std::size_t offset) const;
  std::size_t line_start(std::size_t offset) const;
  // The offset just past the line's newline.
  std::size_t next_line(std::size_t offset) const;
  std::string_view indentation(int index) const;

 private:
  static constexpr Token outside{.kind = TokenKind::End};

  void pair_brackets();

  std::string text_;
  Language language_;
  std::vector<Token> tokens_;
  std::vector<Branch> branches_;
  bool too_deep_ = false;
  // Filled on first use.
  mutable std::vector<std::uint32_t> line_starts_;
  mutable std::map<std::string, std::vector<int>, std::less<>> places_;
};

}  // namespace gpubuild
