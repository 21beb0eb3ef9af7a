#include "syntax/encodings.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "platform/input.h"

namespace gpubuild {
namespace {

constexpr char masked_half = '\xFF';

bool has_backslash_after_high_byte(std::string_view text) {
  for (std::size_t at = text.find('\\', 1); at != std::string_view::npos; at = text.find('\\', at + 1)) {
    if (static_cast<unsigned char>(text[at - 1]) > 0x80) {
      return true;
    }
  }
  return false;
}

// By a comment on one of Python's first two lines.
std::optional<Encoding> declared_encoding(std::string_view text) {
  for (const std::string_view line : {before(text, "\n"), before(after(text, "\n"), "\n")}) {
    const std::string_view rest = trim(line).starts_with('#') ? after(line, "coding") : "";
    if (!rest.starts_with(':') && !rest.starts_with('=')) {
      continue;
    }
    const std::string name = to_lower(before(trim(rest.substr(1)), " "));
    if (contains_any(name, {"shift", "sjis", "s_jis", "932", "kanji"})) {
      return Encoding::ShiftJis;
    }
    return contains_any(name, {"gbk", "gb18030", "936", "big5", "950", "hkscs", "johab"})
               ? Encoding::DoubleByte
               : Encoding::Plain;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Encoding> possible_encodings(std::string_view text, Language language) {
  if (!has_backslash_after_high_byte(text) || text.contains(masked_half)) {
    return {Encoding::Plain};
  }
  if (const auto declared = language == Language::Python ? declared_encoding(text) : std::nullopt) {
    return {*declared};
  }
  std::vector<Encoding> encodings{Encoding::Plain};
  if (as_utf8(text) == text) {
    return encodings;
  }
  Strings readings{std::string(text)};
  for (const Encoding encoding : {Encoding::ShiftJis, Encoding::DoubleByte}) {
    if (std::string masked = with_halves_masked(readings[0], encoding);
        !std::ranges::contains(readings, masked)) {
      readings.push_back(std::move(masked));
      encodings.push_back(encoding);
    }
  }
  return encodings;
}

std::string with_halves_masked(std::string text, Encoding encoding) {
  for (std::size_t at = 0; encoding != Encoding::Plain && at + 1 < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool is_kana = encoding == Encoding::ShiftJis && byte >= 0xA0 && byte <= 0xDF;
    if (byte > 0x80 && !is_kana && text[++at] == '\\') {
      text[at] = masked_half;
    }
  }
  return text;
}

std::string with_halves_restored(std::string text, Encoding encoding) {
  if (encoding != Encoding::Plain) {
    std::ranges::replace(text, masked_half, '\\');
  }
  return text;
}

}  // namespace gpubuild
