#include <unistd.h>

#include "platform/terminal.h"

namespace gpubuild {

bool is_terminal(Stream stream) {
  return isatty(stream == Stream::Out ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

bool is_windows_console(Stream /*stream*/) {
  return false;
}

bool write_to_console(Stream /*stream*/, std::string_view /*text*/) {
  return false;
}

std::string in_console_encoding(std::string_view text) {
  return std::string(text);
}

}  // namespace gpubuild
