#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/lexer.h"

// In Shift-JIS, GBK and Big5, a character's second byte can be that of a backslash, which then escapes
// nothing.
namespace gpubuild {

// DoubleByte is GBK, Big5 and their kin. Shift-JIS differs from them in having single bytes above ASCII.
enum class Encoding : std::uint8_t { Plain, ShiftJis, DoubleByte };

// The encodings that the text may be in and that disagree on its backslashes. Never empty.
std::vector<Encoding> possible_encodings(std::string_view text, Language language);

// With a byte that these encodings do not use in place of each such half, so that the lexer reads it rightly.
std::string with_halves_masked(std::string text, Encoding encoding);
std::string with_halves_restored(std::string text, Encoding encoding);

}  // namespace gpubuild
