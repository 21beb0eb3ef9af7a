#include "patch/line_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <compare>
#include <vector>

namespace gpubuild::patch {
namespace {

using Lines = std::vector<std::string_view>;  // with their line ends

Lines whole_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// The old lines from ... to - 1 become the new lines first ... last - 1.
struct LineChange {
  int from;
  int to;
  int first;
  int last;
};

struct Change {
  int from;
  int to;
  std::string text;
  std::strong_ordering operator<=>(const Change&) const = default;
};

void add_hunk(std::vector<LineChange>& hunks, const LineChange& hunk) {
  if (!hunks.empty() && hunks.back().to == hunk.from && hunks.back().last == hunk.first) {
    hunks.back().to = hunk.to;
    hunks.back().last = hunk.last;
  } else {
    hunks.push_back(hunk);
  }
}

// Myers's algorithm. After `budget` differences it settles for the path that has got furthest and goes on
// from there, which keeps time and memory linear.
std::vector<LineChange> differences(const Lines& old_lines, const Lines& new_lines) {
  constexpr int budget = 1024;
  std::vector<LineChange> hunks;
  for (int x0 = 0, y0 = 0; x0 < std::ssize(old_lines) || y0 < std::ssize(new_lines);) {
    const int width = static_cast<int>(old_lines.size()) - x0;
    const int height = static_cast<int>(new_lines.size()) - y0;
    // furthest[d][j] is the x reached with d differences, j of them deletions; -1 if that is off the grid.
    std::vector<std::vector<int>> furthest;
    const auto by_insertion = [&](int d, int j) {
      const int x = j < d ? furthest[d - 1][j] : -1;
      return x >= 0 && x - (2 * j - d) <= height ? x : -1;
    };
    const auto by_deletion = [&](int d, int j) {
      const int x = j > 0 ? furthest[d - 1][j - 1] : -1;
      return x >= 0 && x < width ? x + 1 : -1;
    };
    int best = 0;
    for (int d = 0, progress = -1; d <= budget && progress < width + height; ++d) {
      furthest.emplace_back(d + 1);
      progress = -1;
      for (int j = 0; j <= d; ++j) {
        int x = d == 0 ? 0 : std::max(by_insertion(d, j), by_deletion(d, j));
        int y = x - (2 * j - d);
        for (; x >= 0 && x < width && y < height && old_lines[x0 + x] == new_lines[y0 + y]; ++x) {
          ++y;
        }
        furthest[d][j] = x;
        if (x >= 0 && x + y > progress) {
          progress = x + y;
          best = j;
        }
      }
    }
    const int last = static_cast<int>(furthest.size()) - 1;
    std::vector<LineChange> backwards;
    for (int d = last, j = best; d > 0; --d) {
      const bool deleted = by_deletion(d, j) > by_insertion(d, j);
      const int x = x0 + std::max(by_insertion(d, j), by_deletion(d, j));
      const int y = y0 + (x - x0) - (2 * j - d);
      backwards.push_back(deleted ? LineChange{x - 1, x, y, y} : LineChange{x, x, y - 1, y});
      j -= deleted ? 1 : 0;
    }
    for (; !backwards.empty(); backwards.pop_back()) {
      add_hunk(hunks, backwards.back());
    }
    x0 += furthest[last][best];
    y0 += furthest[last][best] - (2 * best - last);
  }
  return hunks;
}

std::string joined(const Lines& lines, int first, int last) {
  std::string text;
  for (int i = first; i < last; ++i) {
    text += lines[i];
  }
  return text;
}

void add_lines(std::string& diff, char mark, const Lines& lines, int first, int last) {
  for (int i = first; i < last; ++i) {
    diff += fmt::format("{}{}{}", mark, lines[i],
                        lines[i].ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
}

std::string diff_path(std::string_view side, const std::string& path) {
  const auto is_special = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::none_of(path, is_special)) {
    return fmt::format("{}/{}{}", side, path, path.contains(" ") ? "\t" : "");
  }
  std::string escaped;
  for (const char c : path) {
    escaped += is_special(c) ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return fmt::format("\"{}/{}\"", side, escaped);
}

std::string line_range(int first, int last) {
  return fmt::format("{},{}", last > first ? first + 1 : first, last - first);
}

}  // namespace

std::string unified_diff(const FileChange& change) {
  constexpr int context = 3;
  const Lines old_lines = change.before ? whole_lines(*change.before) : Lines();
  const Lines new_lines = change.after ? whole_lines(*change.after) : Lines();
  const std::vector<LineChange> hunks = differences(old_lines, new_lines);
  std::string diff =
      fmt::format("--- {}\n+++ {}\n", change.before ? diff_path("a", change.path) : "/dev/null",
                  change.after ? diff_path("b", change.path) : "/dev/null");
  for (std::size_t first = 0, last = 0; first < hunks.size(); first = ++last) {
    while (last + 1 < hunks.size() && hunks[last + 1].from - hunks[last].to <= 2 * context) {
      ++last;
    }
    const int lead = std::min(context, hunks[first].from);
    const int tail = std::min(context, static_cast<int>(old_lines.size()) - hunks[last].to);
    int at = hunks[first].from - lead;
    diff += fmt::format("@@ -{} +{} @@\n", line_range(at, hunks[last].to + tail),
                        line_range(hunks[first].first - lead, hunks[last].last + tail));
    for (std::size_t i = first; i <= last; at = hunks[i++].to) {
      add_lines(diff, ' ', old_lines, at, hunks[i].from);
      add_lines(diff, '-', old_lines, hunks[i].from, hunks[i].to);
      add_lines(diff, '+', new_lines, hunks[i].first, hunks[i].last);
    }
    add_lines(diff, ' ', old_lines, at, at + tail);
  }
  return diff;
}

std::optional<std::string> merge_changes(std::string_view base, std::string_view ours,
                                         std::string_view theirs) {
  const Lines base_lines = whole_lines(base);
  std::vector<Change> changes;
  for (const std::string_view side : {ours, theirs}) {
    const Lines lines = whole_lines(side);
    for (const LineChange& hunk : differences(base_lines, lines)) {
      changes.push_back({hunk.from, hunk.to, joined(lines, hunk.first, hunk.last)});
    }
  }
  std::ranges::sort(changes);
  changes.erase(std::ranges::unique(changes).begin(), changes.end());
  std::string merged;
  int at = 0;
  for (std::size_t i = 0; i < changes.size(); at = changes[i++].to) {
    const bool inserted_together = i > 0 && changes[i - 1].from == changes[i].to;
    merged += joined(base_lines, at, changes[i].from);
    const bool joins_lines = !merged.empty() && !merged.ends_with('\n') && !changes[i].text.empty();
    if (changes[i].from < at || inserted_together || joins_lines) {
      return std::nullopt;
    }
    merged += changes[i].text;
  }
  return merged + joined(base_lines, at, static_cast<int>(base_lines.size()));
}

}  // namespace gpubuild::patch
