#include "platform/input.h"

#include <fmt/format.h>

#include <boost/nowide/utf/convert.hpp>
#include <cerrno>
#include <system_error>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

#include "base/error.h"
#include "platform/files.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units(bytes.size() / 2, u'\0');
  const std::size_t high = big_endian ? 0 : 1;
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] = static_cast<char16_t>(static_cast<unsigned char>(bytes[2 * i + high]) << 8 |
                                     static_cast<unsigned char>(bytes[2 * i + 1 - high]));
  }
  return boost::nowide::utf::convert_string<char>(units.data(), units.data() + units.size());
}

std::FILE* binary_input() {
#ifdef _WIN32
  static_cast<void>(_setmode(_fileno(stdin), _O_BINARY));
#endif
  return stdin;
}

}  // namespace

void read_in_pieces(const std::string& path, const std::function<void(std::string_view)>& take) {
  const StdioFile opened = path == "-" ? nullptr : open_file(path, "r");
  std::FILE* file = path == "-" ? binary_input() : opened.get();
  std::string buffer(1 << 16, '\0');
  std::string mark;
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    const std::string_view piece(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (mark.empty()) {
      mark = piece.substr(0, 2);
    }
    if (mark == "\xFF\xFE" || mark == "\xFE\xFF") {
      take(from_utf16(piece, mark == "\xFE\xFF"));
    } else {
      take(piece);
    }
  }
  if (file == nullptr || std::ferror(file) != 0) {
    throw Error(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
}

std::string read_range(const std::string& path, std::uint64_t offset, std::size_t size) {
  const std::uint64_t total = is_file(path) ? file_size(path).value_or(0) : 0;
  const StdioFile file = offset < total ? open_file(path, "r") : nullptr;
  if (!file || std::fseek(file.get(), static_cast<long>(offset), SEEK_SET) != 0) {
    return "";
  }
  std::string bytes(std::min<std::uint64_t>(size, total - offset), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

std::string as_utf8(std::string_view bytes) {
  return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

bool input_is_terminal() {
#ifdef _WIN32
  return _isatty(_fileno(stdin)) != 0;
#else
  return isatty(fileno(stdin)) != 0;
#endif
}

std::string read_input_line() {
  std::string line;
  for (int c = std::getchar(); c != EOF && c != '\n'; c = std::getchar()) {
    line += static_cast<char>(c);
  }
  return line;
}

}  // namespace gpubuild
