#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.h"
#include "explain/log_lines.h"
#include "explain/signs.h"
#include "model/catalogue.h"

namespace gpubuild {

// The first place in a log that has a sign.
struct Sighting {
  const LogSign* sign = nullptr;
  SignMatcher::Match match;
  std::string lines;
  Version number;
};

// What a log shows, without judgement.
struct LogFacts {
  std::vector<Sighting> sightings;  // of causes and clues, in the order of log_signs()
  std::string first_error;          // failing that, the first footer
  std::uint64_t first_error_offset = 0;
  bool succeeded = false;  // it ends in a success, and nothing says that a step failed
};

// Reads a log in one pass and constant memory.
class LogReader {
 public:
  LogReader();
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  void feed(std::string_view bytes) { lines_.feed(bytes); }
  LogFacts finish();

 private:
  void take(std::string_view text, bool continues);
  void end_line();
  void note(std::size_t pattern, const SignMatcher::Match& match);
  void quote_settled(std::uint64_t before_offset);
  void quote(Sighting& sighting) const;

  const std::vector<LogSign>& signs_ = log_signs();
  LogLines lines_;
  SignMatcher matcher_;
  std::string recent_;  // the latest text, to quote from
  std::uint64_t recent_offset_ = 0;
  std::vector<std::optional<Sighting>> sightings_;
  std::optional<Sighting> error_;
  std::optional<Sighting> footer_;
  std::uint64_t line_offset_ = 0;
  std::uint64_t piece_offset_ = 0;
  std::uint64_t warning_until_ = 0;
  std::size_t indent_ = 0;
  std::size_t warning_indent_ = 0;
  int warning_lines_ = 0;  // that may yet belong to the last warning
  bool line_is_footer_ = false;
  bool ends_in_success_ = false;
};

}  // namespace gpubuild
