#include "syntax/lexer.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"

namespace gpubuild {
namespace {

using namespace std::string_view_literals;

constexpr std::array language_names = {"c++"sv, "python"sv, "cmake"sv, "make"sv};

// Bytes above ASCII count as letters, so names in any encoding stay whole.
constexpr std::array<bool, 256> name_bytes = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte >= 128 || is_word_char(static_cast<char>(byte));
  }
  return table;
}();

bool is_name_byte(char c) {
  return name_bytes[static_cast<unsigned char>(c)];
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text), at_(text.size() - without_bom(text).size()) {}

  // Lexes only at the bytes that can start a comment or a string, going back to the start of their token.
  void skim(Language language, const std::function<void(std::string_view, bool)>& visit) {
    const char comment = language == Language::Cpp ? '/' : '#';
    std::size_t code = at_;
    std::array<std::size_t, 3> next = {text_.find('"'), text_.find('\''), text_.find(comment)};
    for (std::size_t mark = 0; (mark = std::ranges::min(next)) != std::string_view::npos;) {
      std::size_t begin = mark;
      while (begin > at_ && (is_name_byte(text_[begin - 1]) || text_[begin - 1] == '.')) {
        --begin;
      }
      for (at_ = begin; at_ <= mark;) {
        start_ = at_;
        tokens_.clear();
        line_start_ = 0;
        language == Language::Cpp ? cpp() : python();
      }
      if (tokens_.empty() || tokens_.back().kind == TokenKind::String) {
        visit(text_.substr(code, start_ - code), false);
        code = at_;
        if (!tokens_.empty()) {
          visit(taken(), true);
        }
      }
      for (std::size_t& place : next) {
        place = place < at_ ? text_.find(text_[place], at_) : place;
      }
    }
    visit(text_.substr(code), false);
  }

  std::vector<Token> run(Language language, Tables tables) {
    tokens_.reserve(text_.size() / 5);
    while (at_ < text_.size()) {
      while (peek() == ' ') {
        ++at_;
      }
      if (at_ == text_.size() || skip_splice()) {
        continue;
      }
      start_ = at_;
      const std::size_t count = tokens_.size();
      switch (language) {
        case Language::Cpp: cpp(); break;
        case Language::Python: python(); break;
        case Language::CMake: cmake(); break;
        case Language::Make:
        case Language::Shell: make(); break;
      }
      if (tables == Tables::Folded && tokens_.size() > count) {
        fold_table();
      }
    }
    if (language == Language::Cpp ? place_ != TokenPlace::Code : language != Language::CMake) {
      end_line();
    }
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool looking_at(std::string_view part) const { return text_.substr(at_).starts_with(part); }
  std::string_view taken() const { return text_.substr(start_, at_ - start_); }
  std::string_view spelling(std::size_t index) const {
    return text_.substr(tokens_[index].begin, tokens_[index].size);
  }

  void emit(TokenKind kind) {
    tokens_.push_back({.begin = static_cast<std::uint32_t>(start_),
                       .size = static_cast<std::uint32_t>(at_ - start_),
                       .kind = kind,
                       .place = place_});
  }

  // Rules look at a number such as 1L.
  bool may_be_in_table(const Token& token) const {
    const char last = text_[token.end() - 1];
    return token.kind == TokenKind::Number ? last != 'L' && last != 'l'
                                           : token.kind == TokenKind::Punct && token.size == 1 &&
                                                 std::string_view(",+-{}[]()").contains(last);
  }

  // After each token. At a comma, the item before it joins the Number before that, or becomes one.
  void fold_table() {
    constexpr std::size_t kept = 1024;
    constexpr std::size_t longest_item = 64;
    const std::size_t comma = tokens_.size() - 1;
    if (!may_be_in_table(tokens_[comma])) {
      table_start_ = tokens_.size();
    }
    if (comma < table_start_ + kept + longest_item || spelling(comma) != ",") {
      return;
    }
    std::size_t first = comma;
    for (int depth = 0; depth > 0 || spelling(first - 1) != ","; --first) {
      const char c = spelling(first - 1)[0];
      depth += (c == '}' || c == ']' || c == ')' ? 1 : 0) - (c == '{' || c == '[' || c == '(' ? 1 : 0);
      if (depth < 0 || comma - first == longest_item) {
        return;
      }
    }
    if (first == comma) {
      return;
    }
    first -= tokens_[first - 2].kind == TokenKind::Number ? 2 : 0;
    tokens_[first].size = tokens_[comma - 1].end() - tokens_[first].begin;
    tokens_[first].kind = TokenKind::Number;
    tokens_[first + 1] = tokens_[comma];
    tokens_.resize(first + 2);
    line_start_ = std::min(line_start_, first + 1);
  }

  void end_line() {
    if (tokens_.size() > line_start_) {
      start_ = at_;
      emit(TokenKind::End);
    }
    line_start_ = tokens_.size();
  }

  bool skip_splice() {
    if (peek() != '\\') {
      return false;
    }
    const std::size_t size = peek(1) == '\r' ? 3 : 2;
    if (peek(size - 1) != '\n') {
      return false;
    }
    at_ += size;
    return true;
  }

  void skip_past(std::string_view closer) {
    const std::size_t found = text_.find(closer, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + closer.size();
  }

  void skip_to_line_end() { at_ = std::min(text_.find('\n', at_), text_.size()); }

  void skip_to_logical_line_end() {
    skip_to_line_end();
    while (at_ < text_.size() && (taken().ends_with('\\') || taken().ends_with("\\\r"))) {
      ++at_;
      skip_to_line_end();
    }
  }

  void skip_name() {
    at_ = static_cast<std::size_t>(
        std::find_if_not(text_.begin() + at_, text_.end(), [](char c) { return is_name_byte(c); }) -
        text_.begin());
  }

  // An unclosed quote ends with its line, as in the prose under `#if 0`.
  void quoted(std::string_view quote, bool multiline) {
    at_ += quote.size();
    while (at_ < text_.size() && (multiline || peek() != '\n')) {
      if (peek() != quote[0] && peek() != '\\') {
        ++at_;
        continue;
      }
      if (peek() == quote[0] && looking_at(quote)) {
        at_ += quote.size();
        break;
      }
      if (!skip_splice()) {
        at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
      }
    }
    emit(TokenKind::String);
  }

  void number(bool digit_separators) {
    for (++at_;; ++at_) {
      const bool exponent_sign =
          (peek() == '+' || peek() == '-') && std::string_view("eEpP").contains(text_.substr(at_ - 1, 1));
      const bool separator = digit_separators && peek() == '\'' && is_word_char(peek(1));
      if (!is_word_char(peek()) && peek() != '.' && !exponent_sign && !separator) {
        break;
      }
    }
    emit(TokenKind::Number);
  }

  // '>' stays single, since it also closes template arguments.
  void punctuation() {
    const char first = text_[at_++];
    const char second = peek();
    const auto among = [first](std::string_view set) { return std::ranges::contains(set, first); };
    if (first == second && (first == '<' || first == '.') && peek(1) == first) {
      at_ += 2;
    } else if ((first == second && among(":&|+-<#=")) || (second == '=' && among("!<>+-*/%&|^")) ||
               (first == '-' && second == '>')) {
      ++at_;
    }
    emit(TokenKind::Punct);
  }

  bool at_number() const { return is_digit(peek()) || (peek() == '.' && is_digit(peek(1))); }

  void cpp() {
    const char c = peek();
    if (c == '\n') {
      if (place_ != TokenPlace::Code) {
        end_line();
      }
      place_ = TokenPlace::Code;
      line_start_ = tokens_.size();
      ++at_;
    } else if (is_space(c)) {
      ++at_;
    } else if (c == '/' && peek(1) == '/') {
      skip_to_logical_line_end();
    } else if (c == '/' && peek(1) == '*') {
      at_ += 2;
      skip_past("*/");
    } else {
      cpp_token();
    }
  }

  void cpp_token() {
    const char c = peek();
    const std::size_t position = tokens_.size() - line_start_;
    if (position == 0 && c == '#') {
      place_ = TokenPlace::Directive;
    }
    const std::string_view directive =
        place_ == TokenPlace::Directive && position >= 2 ? spelling(line_start_ + 1) : "";
    if (position == 3 && directive == "define") {
      place_ = TokenPlace::Macro;
    }
    if (c == '<' && position == 2 && directive.starts_with("include") && skip_header_name()) {
      emit(TokenKind::String);
    } else if (at_number()) {
      number(true);
    } else if (is_name_byte(c)) {
      cpp_name();
    } else if (c == '"' || c == '\'') {
      quoted(text_.substr(at_, 1), false);
    } else if (c == '>' && in_launch_ && looking_at(">>>") && peek(3) != '>') {
      in_launch_ = false;
      at_ += 3;
      emit(TokenKind::Punct);
    } else {
      punctuation();
      in_launch_ = (in_launch_ && c != ';') || taken() == "<<<";
    }
  }

  // The standard leaves open what a quote or a comment inside one means. Here they keep their usual meaning.
  bool skip_header_name() {
    const std::size_t end = text_.find_first_of(">\n\"'*", at_);
    if (end == std::string_view::npos || text_[end] != '>' || text_.substr(at_, end - at_).contains("//")) {
      return false;
    }
    at_ = end + 1;
    return true;
  }

  void cpp_name() {
    static constexpr std::array raw_prefixes = {"R"sv, "LR"sv, "uR"sv, "UR"sv, "u8R"sv};
    constexpr std::size_t longest_delimiter = 16;
    skip_name();
    if (peek() == '"' && std::ranges::contains(raw_prefixes, taken())) {
      const std::string_view head = text_.substr(at_ + 1, longest_delimiter + 1);
      if (head.contains("(")) {
        skip_past(")" + std::string(before(head, "(")) + "\"");
        emit(TokenKind::String);
        return;
      }
    }
    emit(TokenKind::Word);
  }

  void python() {
    const char c = peek();
    if (is_space(c)) {
      if (c == '\n' && depth_ == 0) {
        end_line();
      }
      ++at_;
    } else if (c == '#') {
      skip_to_line_end();
    } else if (at_number()) {
      number(false);
    } else if (is_name_byte(c) || c == '"' || c == '\'') {
      skip_name();
      const bool prefix =
          taken().size() <= 2 && taken().find_first_not_of("rRbBfFuU") == std::string_view::npos;
      if (prefix && (peek() == '"' || peek() == '\'')) {
        const bool triple = peek(1) == peek() && peek(2) == peek();
        quoted(text_.substr(at_, triple ? 3 : 1), triple);
      } else {
        emit(TokenKind::Word);
      }
    } else {
      depth_ += c == '(' || c == '[' || c == '{' ? 1 : 0;
      depth_ -= (c == ')' || c == ']' || c == '}') && depth_ > 0 ? 1 : 0;
      punctuation();
    }
  }

  bool skip_cmake_brackets() {
    std::size_t equals = 0;
    while (peek() == '[' && peek(1 + equals) == '=') {
      ++equals;
    }
    if (peek() != '[' || peek(1 + equals) != '[') {
      return false;
    }
    skip_past("]" + std::string(equals, '=') + "]");
    return true;
  }

  void cmake() {
    const char c = peek();
    if (is_space(c)) {
      ++at_;
    } else if (c == '#') {
      ++at_;
      if (!skip_cmake_brackets()) {
        skip_to_line_end();
      }
    } else if (c == '"') {
      quoted("\"", true);
    } else if (skip_cmake_brackets()) {
      emit(TokenKind::String);
    } else if (c == '(' || c == ')') {
      ++at_;
      emit(TokenKind::Punct);
    } else {
      do {
        at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
      } while (at_ < text_.size() && !is_space(peek()) &&
               !std::string_view("()#\"").contains(text_.substr(at_, 1)));
      emit(TokenKind::Word);
    }
  }

  // The length of the assignment operator here, which only a variable's name can precede.
  std::size_t make_assignment() const {
    const std::size_t position = tokens_.size() - line_start_;
    const bool exported =
        position > 0 && (spelling(line_start_) == "export" || spelling(line_start_) == "override");
    if (position + (at_ > start_ ? 1 : 0) != (exported ? 2U : 1U)) {
      return 0;
    }
    if (peek() == '=') {
      return 1;
    }
    return (peek() == ':' || peek() == '+' || peek() == '?') && peek(1) == '=' ? 2 : 0;
  }

  void make() {
    if (is_space(peek())) {
      if (peek() == '\n') {
        end_line();
      }
      ++at_;
    } else if (peek() == '#') {
      skip_to_logical_line_end();
    } else if (const std::size_t size = make_assignment()) {
      at_ += size;
      emit(TokenKind::Punct);
    } else {
      do {
        ++at_;
      } while (at_ < text_.size() && !is_space(peek()) && peek() != '#' && make_assignment() == 0 &&
               !looking_at("\\\n") && !looking_at("\\\r\n"));
      emit(TokenKind::Word);
    }
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t start_ = 0;
  std::vector<Token> tokens_;
  std::size_t line_start_ = 0;   // the first token of this line
  std::size_t table_start_ = 0;  // the first token of those that may be a table
  TokenPlace place_ = TokenPlace::Code;
  bool in_launch_ = false;
  int depth_ = 0;
};

}  // namespace

std::string_view name_of(Language language) {
  return language_names.at(static_cast<std::size_t>(language));
}

std::optional<Language> language_named(std::string_view name) {
  const auto found = std::ranges::find(language_names, name) - language_names.begin();
  return found < std::ssize(language_names) ? std::optional(static_cast<Language>(found)) : std::nullopt;
}

std::optional<Language> language_of_file(std::string_view name) {
  static constexpr std::array cpp = {".c"sv,  ".cc"sv,  ".cpp"sv, ".cxx"sv, ".c++"sv, ".cu"sv,  ".h"sv,
                                     ".hh"sv, ".hpp"sv, ".hxx"sv, ".cuh"sv, ".inl"sv, ".ipp"sv, ".tpp"sv};
  const std::string lower = to_lower(name);
  const std::string_view suffix = std::string_view(lower).substr(std::min(lower.rfind('.'), lower.size()));
  if (std::ranges::contains(cpp, suffix)) {
    return Language::Cpp;
  }
  if (suffix == ".py") {
    return Language::Python;
  }
  if (suffix == ".cmake" || lower == "cmakelists.txt") {
    return Language::CMake;
  }
  if (suffix == ".mk" || lower == "makefile" || lower == "gnumakefile" ||
      lower.starts_with("makefile.config")) {
    return Language::Make;
  }
  return std::nullopt;
}

std::vector<Token> lex(std::string_view text, Language language, Tables tables) {
  return Lexer(text).run(language, tables);
}

void skim(std::string_view text, Language language,
          const std::function<void(std::string_view, bool)>& visit) {
  Lexer(text).skim(language, visit);
}

}  // namespace gpubuild
