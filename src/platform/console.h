#pragma once

#include <string>
#include <string_view>

namespace gpubuild {

enum class Stream { Out, Err };

// Writes the bytes at once, as they are but for the passwords in addresses. Throws Error if stdout does not
// take them.
void print(Stream stream, std::string_view text);
// With the passwords too, for text that a program will act on.
void print_exactly(Stream stream, std::string_view text);
// A terminal that understands colour sequences.
bool is_terminal(Stream stream);
// The text in the code page in which cmd reads batch files. Throws Error for a character that it lacks.
std::string in_console_encoding(std::string_view text);
// Whether print() writes characters, not bytes, to the stream.
bool is_windows_console(Stream stream);
// Text from files and tools, with what would drive a terminal or a CI runner made visible.
std::string printable(std::string_view text);

}  // namespace gpubuild
