#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace gpubuild {

// Turns a log, given in pieces of any size, into the text that the tools printed: without colour codes, the
// prefixes of CI systems, Docker and MSBuild, blank lines, or the source that gcc and clang quote.
class LogLines {
 public:
  // `continues` is set for the rest of a line that a console wrapped, or that is too long to hold.
  using Take = std::function<void(std::string_view text, bool continues)>;

  explicit LogLines(Take take) : take_(std::move(take)) {}

  void feed(std::string_view bytes);
  void finish() { feed("\n"); }

 private:
  enum class Escape { None, Started, Control, Link };

  std::string_view without_controls(std::string_view bytes);
  void emit(std::string_view line, bool is_whole);
  bool was_wrapped(std::string_view line, std::string_view text);

  Take take_;
  Escape escape_ = Escape::None;
  std::string cleaned_;
  std::string partial_;
  bool inside_line_ = false;
  bool wrapped_ = false;
  std::size_t widest_ = 0;
  bool is_console_width_ = false;
  std::string last_start_;  // of the line before, if that was as wide
};

}  // namespace gpubuild
