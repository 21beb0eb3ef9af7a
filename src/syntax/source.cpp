#include "syntax/source.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "syntax/branches.h"

namespace gpubuild {
namespace {

// Positive for an opening bracket, and its negative for the closing one.
int bracket_kind(std::string_view spelling) {
  switch (spelling[0]) {
    case '(': return 1;
    case ')': return -1;
    case '[': return 2;
    case ']': return -2;
    case '{': return 3;
    case '}': return -3;
    case '<': return spelling.size() == 3 ? 4 : 0;
    case '>': return spelling.size() == 3 ? -4 : 0;
    default: return 0;
  }
}

}  // namespace

Source::Source(std::string text, Language language, const PatchTarget& target)
    : text_(std::move(text)), language_(language), tokens_(lex(text_, language, Tables::Folded)) {
  if (language == Language::Cpp) {
    too_deep_ = !keep_compiled_branches(text_, target, tokens_, branches_);
    pair_brackets();
  } else {
    pair_brackets();
    too_deep_ = too_deep_ || !mark_script_blocks(*this, target, tokens_, branches_);
  }
  if (too_deep_) {
    tokens_.clear();
    branches_.resize(1);
  }
}

// A directive has brackets of its own, and each arm of an #if starts with those that were open at the #if.
void Source::pair_brackets() {
  struct Open {
    int index = -1;
    int depth = 0;
  };
  Open open;
  Open outside_directive;
  std::vector<Open> at_ifs;
  for (int i = 0; i < size() && !too_deep_; ++i) {
    Token& current = tokens_[i];
    if (current.place != TokenPlace::Code && (token(i - 1).place == TokenPlace::Code || is_end(i - 1))) {
      const std::string_view name = (*this)[i + 1];
      if (name.starts_with("if")) {
        at_ifs.push_back(open);
      } else if (!at_ifs.empty() && name.starts_with("el") && token(line_end(i)).branch != current.branch) {
        open = at_ifs.back();
      } else if (!at_ifs.empty() && name == "endif") {
        at_ifs.pop_back();
      }
      current.parent = open.index;
      outside_directive = std::exchange(open, {});
      continue;
    }
    const int kind = current.kind == TokenKind::Punct ? bracket_kind((*this)[i]) : 0;
    if (kind < 0 && open.index >= 0 && bracket_kind((*this)[open.index]) == -kind) {
      current.partner = open.index;
      tokens_[open.index].partner = i;
      open = {parent(open.index), open.depth - 1};
    }
    current.parent = open.index;
    if (kind > 0 && (kind != 4 || (*this)[i - 1] != "operator")) {
      open = {i, open.depth + 1};
      too_deep_ = open.depth > nesting_limit;
    } else if (current.kind == TokenKind::End && current.place != TokenPlace::Code) {
      open = outside_directive;
    }
  }
}

std::string_view Source::operator[](Span span) const {
  const std::size_t begin = token(span.first).begin;
  return span.size() > 0 && span.first >= 0 && span.last <= size()
             ? std::string_view(text_).substr(begin, token(span.last - 1).end() - begin)
             : std::string_view();
}

bool Source::is_any(int index, std::initializer_list<std::string_view> spellings) const {
  return std::ranges::contains(spellings, (*this)[index]);
}

bool Source::reads(int index, std::initializer_list<std::string_view> sequence) const {
  return std::ranges::all_of(sequence,
                             [&](std::string_view spelling) { return (*this)[index++] == spelling; });
}

std::string_view Source::content(int index) const {
  std::string_view spelling = (*this)[index];
  if (!is_string(index) || spelling[0] == '[') {
    return spelling;
  }
  spelling.remove_prefix(spelling.find_first_of("\"'<"));
  const bool triple = spelling.size() >= 6 && (spelling.starts_with("'''") || spelling.starts_with(R"(""")"));
  const std::size_t quote = triple ? 3 : 1;
  return spelling.substr(quote, spelling.size() - std::min(spelling.size(), 2 * quote));
}

const std::vector<int>& Source::places_of(std::string_view word) const {
  if (places_.empty()) {
    for (int i = 0; i < size(); ++i) {
      if (is_word(i)) {
        places_[std::string((*this)[i])].push_back(i);
      }
    }
  }
  return places_[std::string(word)];
}

bool Source::closes(int index) const {
  return index >= 0 && index < size() && token(index).kind == TokenKind::Punct &&
         bracket_kind((*this)[index]) < 0;
}

std::vector<Span> Source::arguments(int open) const {
  std::vector<Span> parts;
  int first = open + 1;
  for (int i = first; i < partner(open); i = next(i)) {
    if ((*this)[i] == ",") {
      parts.push_back({std::exchange(first, i + 1), i});
    }
  }
  if (first < partner(open)) {
    parts.push_back({first, partner(open)});
  }
  return parts;
}

int Source::line_end(int index) const {
  while (!is_end(index)) {
    ++index;
  }
  return index;
}

bool Source::is_under_branch_of(int index, int outer) const {
  int id = token(index).branch;
  while (id > token(outer).branch) {
    id = branches_[id].parent;
  }
  return id == token(outer).branch;
}

int Source::line_of(std::size_t offset) const {
  if (line_starts_.empty()) {
    line_starts_.push_back(static_cast<std::uint32_t>(text_.size() - without_bom(text_).size()));
    for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
      line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
    }
  }
  return std::max(1, static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()));
}

std::size_t Source::line_start(std::size_t offset) const {
  const int line = line_of(offset);
  return line_starts_[line - 1];
}

std::size_t Source::next_line(std::size_t offset) const {
  const auto line = static_cast<std::size_t>(line_of(offset));
  return line < line_starts_.size() ? line_starts_[line] : text_.size();
}

std::string_view Source::indentation(int index) const {
  const std::string_view line = std::string_view(text_).substr(line_start(token(index).begin));
  return line.substr(0, line.find_first_not_of(" \t"));
}

}  // namespace gpubuild
