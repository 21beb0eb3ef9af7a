#include "explain/log_lines.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace gpubuild {
namespace {

constexpr std::size_t longest_held = 4096;
constexpr std::size_t narrowest_console = 60;
constexpr std::size_t widest_console = 300;
constexpr std::size_t longest_tool_prefix = 8;

// How much of the text's start has the shape, in which '9' is one or more digits; 0 if it does not.
std::size_t shaped(std::string_view text, std::string_view shape) {
  std::size_t at = 0;
  for (const char wanted : shape) {
    const std::size_t start = at;
    while (wanted == '9' && at < text.size() && is_digit(text[at])) {
      ++at;
    }
    at += wanted != '9' && at < text.size() && text[at] == wanted ? 1 : 0;
    if (at == start) {
      return 0;
    }
  }
  return at;
}

std::size_t prefix_size(std::string_view text) {
  if (text.size() < 2 || (!is_digit(text[0]) && text[0] != '[' && text[0] != '#')) {
    return 0;
  }
  static constexpr auto shapes = std::to_array<std::string_view>(
      {"9>", "9:9>", "#9 ", "##[error]", "9-9-9T9:9:9.9Z ", "9-9-9T9:9:9Z ", "9-9-9T9:9:9,9 ",
       "9-9-9 9:9:9,9 ", "9-9-9 9:9:9.9 ", "9-9-9 9:9:9 ", "9:9:9.9 ", "9:9:9 ", "[9-9-9T9:9:9.9Z] ",
       "[9-9-9 9:9:9] ", "[9:9:9] "});
  for (const std::string_view shape : shapes) {
    if (const std::size_t size = shaped(text, shape); size > 0) {
      return size;
    }
  }
  // Docker's seconds have four digits, which sets them apart from a version at the start of a wrapped line.
  const std::size_t seconds = shaped(text, "9.9 ");
  return seconds >= 6 ? seconds : 0;
}

std::string_view without_indent(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  return text;
}

std::string_view without_prefixes(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) {
    line.remove_prefix(3);
  }
  // `gh run view --log` puts the job and the step before the time.
  const std::size_t tab = line.size() > 20 && line.contains('\t') ? line.substr(0, 200).rfind('\t') : 0;
  if (tab != 0 && tab != std::string_view::npos && shaped(line.substr(tab + 1), "9-9-9T9:") > 0) {
    line.remove_prefix(tab + 1);
  }
  while (const std::size_t size = prefix_size(without_indent(line))) {
    line = without_indent(line).substr(size);
  }
  return line;
}

}  // namespace

std::string_view LogLines::without_controls(std::string_view bytes) {
  const auto holds = [&](char c) { return bytes.contains(c); };
  if (escape_ == Escape::None && !holds('\x1b') && !holds('\r') && !holds('\0')) {
    return bytes;
  }
  cleaned_.resize(bytes.size());
  char* out = cleaned_.data();
  Escape escape = escape_;
  for (const char c : bytes) {
    if (escape == Escape::None && static_cast<unsigned char>(c) >= ' ') {
      *out++ = c;
      continue;
    }
    if (c == '\n' || c == '\r') {
      *out++ = '\n';
      escape = Escape::None;
    } else if (c == '\x1b') {
      escape = Escape::Started;
    } else if (c == '\0') {
      continue;  // half of an ASCII character in UTF-16 that has no byte order mark
    } else if (escape == Escape::None) {
      *out++ = c;
    } else if (escape == Escape::Started && (c == '[' || c == '(' || c == ']')) {
      escape = c == ']' ? Escape::Link : Escape::Control;
    } else if (escape == Escape::Started || (escape == Escape::Control ? c >= '@' : c == '\a')) {
      escape = Escape::None;
    }
  }
  escape_ = escape;
  return {cleaned_.data(), out};
}

void LogLines::feed(std::string_view bytes) {
  std::string_view rest = without_controls(bytes);
  while (!rest.empty()) {
    if (rest.front() == '\n' && partial_.empty()) {
      inside_line_ = false;
      rest.remove_prefix(1);
      continue;
    }
    const std::string_view room = rest.substr(0, longest_held - partial_.size());
    const std::string_view piece = room.substr(0, room.find('\n'));
    const bool is_whole = piece.size() < room.size();
    rest.remove_prefix(piece.size() + (is_whole ? 1 : 0));
    if (is_whole && partial_.empty()) {
      emit(piece, true);
    } else if (partial_.append(piece); is_whole || partial_.size() == longest_held) {
      emit(partial_, is_whole);
      partial_.clear();
    }
  }
}

// A wrapped log has no line wider than its console. A usual width is believed at once, and another once two
// lines in a row have it that are not just one message repeated.
bool LogLines::was_wrapped(std::string_view line, std::string_view text) {
  // A CI system adds its long prefix afterwards; MSBuild's short one is wrapped with the rest.
  const std::string_view shown = line.size() - text.size() > longest_tool_prefix ? text : line;
  const std::size_t width = shown.size() < std::max(widest_, narrowest_console) || widest_ > widest_console
                                ? 0
                                : std::ranges::count_if(shown, [](char c) { return (c & 0xC0) != 0x80; });
  const bool is_new = width > widest_;
  widest_ = std::max(widest_, width);
  if (width < widest_ || width < narrowest_console || width > widest_console) {
    last_start_.clear();
    return false;
  }
  const bool is_usual = width == 79 || width == 80 || width == 100 || width == 119 || width == 120;
  const std::string_view start = text.substr(0, 6);
  is_console_width_ = is_new ? is_usual : is_console_width_ || (!last_start_.empty() && start != last_start_);
  last_start_ = start;
  return is_console_width_;
}

void LogLines::emit(std::string_view line, bool is_whole) {
  const std::string_view text = inside_line_ ? line : without_prefixes(line);
  const bool continues = inside_line_ || (wrapped_ && !text.starts_with("  "));
  wrapped_ = was_wrapped(line, text);
  inside_line_ = !is_whole;
  const std::string_view start = without_indent(text);
  if (shaped(start, "9 | ") > 0) {
    wrapped_ = false;
  } else if (continues || !start.empty()) {
    take_(text, continues);
  }
}

}  // namespace gpubuild
