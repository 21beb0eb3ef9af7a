#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "patch/from_diff/parse.h"

// Where in a file each hunk belongs. Pure.
namespace gpubuild {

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

}  // namespace gpubuild
