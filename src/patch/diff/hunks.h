#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"

namespace gpubuild::patch {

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

// Where in a file each hunk belongs. Pure.

// A hunk's line, and the line of the file that it matched or, if added, that it goes before.
struct PlacedLine {
  HunkLine line;
  std::size_t at;
};

struct Placement {
  const Hunk* hunk = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  long long drift = 0;  // from where the header puts it
  int context_ignored = 0;
  std::vector<PlacedLine> lines;
};

struct Fit {
  enum class Verdict { Fits, AlreadyApplied, NoFit, Ambiguous, Incomplete };

  Verdict verdict = Verdict::Fits;
  std::vector<Placement> placements;  // in the file's order
  std::size_t failed_hunk = 0;
  std::vector<std::size_t> rivals;  // the first lines of the places where an ambiguous hunk fits
};

// `lines` have no line ends. Throws Error if the search would take more than a few seconds.
Fit fit_hunks(const std::vector<std::string_view>& lines, const std::vector<Hunk>& hunks);

// The line as it is compared when exact text does not fit: trimmed, with each run of spaces as one.
std::string squeezed(std::string_view line);

struct Spliced {
  std::optional<std::string> content;  // none if the hunks were refused, or are in the file already
  std::vector<int> lines;              // where each hunk first changes the old content
  Findings findings;
};

// One file with its hunks applied. Every other byte stays, and new lines end as the file's do. Pure.
Spliced splice_hunks(const std::string& path, std::string_view content, const std::vector<Hunk>& hunks);

}  // namespace gpubuild::patch
