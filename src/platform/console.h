#pragma once

#include <string>
#include <string_view>

namespace gpubuild {

enum class Stream { Out, Err };

// Writes the bytes as they are, at once. Throws Error if stdout does not take them.
void print(Stream stream, std::string_view text);
bool is_terminal(Stream stream);
// Text from files and tools, with what would drive a terminal or a CI runner made visible.
std::string printable(std::string_view text);

}  // namespace gpubuild
