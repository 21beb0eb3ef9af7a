#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace gpubuild {

// Passes a file's text on in pieces, so that its size does not matter. "-" is standard input. UTF-16 with a
// byte order mark arrives as UTF-8. Throws Error naming the path and the cause.
void read_in_pieces(const std::string& path, const std::function<void(std::string_view)>& take);

// Fewer bytes if the file ends sooner, and none if it cannot be read.
std::string read_range(const std::string& path, std::uint64_t offset, std::size_t size);

// Bytes that are not UTF-8 become U+FFFD.
std::string as_utf8(std::string_view bytes);

bool input_is_terminal();
// One line of standard input; empty at its end.
std::string read_input_line();

}  // namespace gpubuild
