#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace gpubuild {

// A shell script is lexed as Make is: words, assignments, comments and continued lines.
enum class Language : std::uint8_t { Cpp, Python, CMake, Make, Shell };

std::string_view name_of(Language language);
std::optional<Language> language_named(std::string_view name);
std::optional<Language> language_of_file(std::string_view name);

// End closes a directive or a logical line of Python or Make. A header name is a String.
enum class TokenKind : std::uint8_t { Word, Number, String, Punct, End };
// Macro is the body of a #define; Directive is every other part of a directive.
enum class TokenPlace : std::uint8_t { Code, Macro, Directive };

struct Token {
  std::uint32_t begin = 0;
  std::uint32_t size = 0;
  int parent = -1;   // the bracket that encloses it
  int partner = -1;  // for a bracket, its other half
  int branch = 0;
  TokenKind kind = TokenKind::Punct;
  TokenPlace place = TokenPlace::Code;

  std::uint32_t end() const { return begin + size; }
};

// Folded: past its first thousand tokens, most of a table of plain numbers is one Number, since a token takes
// many times the memory of its text.
enum class Tables : bool { Whole, Folded };

// Takes any bytes. What lies between tokens is white space, comments, line splices and a BOM. Only `begin`,
// `size`, `kind` and `place` are set.
std::vector<Token> lex(std::string_view text, Language language, Tables tables = Tables::Whole);

// Much faster than lex: cuts C++ or Python into stretches of code and strings, leaving out the comments.
void skim(std::string_view text, Language language,
          const std::function<void(std::string_view, bool is_string)>& visit);

}  // namespace gpubuild
