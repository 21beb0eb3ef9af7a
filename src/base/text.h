#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Byte-wise text helpers. Letter case and character classes are ASCII's, whatever the locale.
namespace gpubuild {

using Strings = std::vector<std::string>;

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_word_char(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}
constexpr bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

std::string_view without_bom(std::string_view text);
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// Every line, empty ones too, without its LF or CRLF.
std::vector<std::string_view> lines_of(std::string_view text);

// What follows the first marker; empty if there is none.
std::string_view after(std::string_view text, std::string_view marker);
// What precedes the first marker; all of the text if there is none.
std::string_view before(std::string_view text, std::string_view marker);

bool contains_any(std::string_view text, const Strings& parts);
bool starts_with_any(std::string_view text, const Strings& starts);
bool ends_with_any(std::string_view text, const Strings& ends);

// The whole text as a number.
std::optional<int> parse_int(std::string_view text);
// The number that the text starts with, after any spaces.
std::optional<int> leading_int(std::string_view text);

// "1 file", "2 files".
std::string count_of(std::size_t count, std::string_view noun);
// The candidate that a misspelt name most likely means, if any is close.
std::optional<std::string> nearest(std::string_view name, const Strings& candidates);

}  // namespace gpubuild
