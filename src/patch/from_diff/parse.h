#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubuild {

struct HunkLine {
  enum class Kind { Context, Removed, Added };

  Kind kind;
  std::string_view text;   // without its marker or line end
  std::string_view whole;  // with its marker
  bool ends_file = false;  // without a line end
};

struct Hunk {
  int line = 0;  // of its header, in the diff
  int old_start = 0;
  int old_count = 0;
  int new_start = 0;
  int new_count = 0;
  // It has lost blank lines, or the space before its context, so a leading '+' or '-' may be no marker.
  bool damaged = false;
  std::vector<HunkLine> lines;
};

// A new file has no old path, and a removed one no new path.
struct FileDiff {
  std::string old_path;
  std::string new_path;
  bool renames = false;
  bool sets_mode = false;
  std::vector<Hunk> hunks;
};

// Ignores the prose around a diff. The result points into `text`. Throws Error naming `source` and the line.
std::vector<FileDiff> parse_diff(std::string_view text, const std::string& source);

// The hunk that undoes this one.
Hunk reversed(Hunk hunk);

}  // namespace gpubuild
