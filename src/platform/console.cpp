#include "platform/console.h"

#include <fmt/format.h>

#include <cstdio>

#include "base/credentials.h"
#include "base/error.h"
#include "base/text.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

std::FILE* file_of(Stream stream) {
  return stream == Stream::Out ? stdout : stderr;
}

}  // namespace

void print(Stream stream, std::string_view text) {
  print_exactly(stream, without_credentials(text));
}

void print_exactly(Stream stream, std::string_view text) {
  if (!write_to_console(stream, text) && !write_whole(file_of(stream), text) && stream == Stream::Out) {
    throw Error("cannot write to standard output");
  }
}

std::string printable(std::string_view text) {
  std::string result;
  for (bool line_is_blank = true; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_ci_command =
        text.starts_with("##[") || text.starts_with("##vso[") || (line_is_blank && text.starts_with("::"));
    line_is_blank = c == '\n' || (line_is_blank && is_space(c));
    if ((byte < 0x20 && c != '\n' && c != '\t') || byte == 0x7f || starts_ci_command) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace gpubuild
