#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "patch/diff/hunks.h"

namespace gpubuild::patch {
namespace {

using Kind = HunkLine::Kind;
using Verdict = Fit::Verdict;

constexpr std::size_t most_comparisons = 200'000'000;
constexpr std::size_t most_rivals = 5;
constexpr int most_context_ignored = 2;

// A hunk as it is compared.
struct Probe {
  struct Line {
    HunkLine line;
    std::string text;
    std::string whole;
  };

  const Hunk* hunk;
  bool loose;
  std::vector<Line> lines;
  int ignored_before = 0;
  int ignored_after = 0;
};

// Leaves out up to `ignore` lines of context at each end, but never the last one on a side.
Probe probe_of(const Hunk& hunk, bool loose, int ignore) {
  Probe probe{&hunk, loose};
  for (const HunkLine& line : hunk.lines) {
    const std::string text = loose ? squeezed(line.text) : std::string(line.text);
    if (!loose || !text.empty() || line.kind != Kind::Context) {
      probe.lines.push_back({line, text, loose && hunk.damaged ? squeezed(line.whole) : ""});
    }
  }
  const auto spare = [&](const auto& begin, const auto& end) {
    const auto changes = [](const Probe::Line& entry) { return entry.line.kind != Kind::Context; };
    return std::clamp(static_cast<int>(std::find_if(begin, end, changes) - begin) - 1, 0, ignore);
  };
  probe.ignored_before = spare(probe.lines.begin(), probe.lines.end());
  probe.lines.erase(probe.lines.begin(), probe.lines.begin() + probe.ignored_before);
  probe.ignored_after = spare(probe.lines.rbegin(), probe.lines.rend());
  probe.lines.erase(probe.lines.end() - probe.ignored_after, probe.lines.end());
  return probe;
}

long long stated_start(const Hunk& hunk) {
  return hunk.old_start - (hunk.old_count == 0 ? 0 : 1);
}

// Whether it adds as many lines as its header says. A paste that was cut short does not.
bool is_complete(const Placement& placement) {
  int growth = 0;
  for (const PlacedLine& placed : placement.lines) {
    growth += (placed.line.kind == Kind::Added ? 1 : 0) - (placed.line.kind == Kind::Removed ? 1 : 0);
  }
  return growth == placement.hunk->new_count - placement.hunk->old_count;
}

class Fitter {
 public:
  explicit Fitter(const std::vector<std::string_view>& lines)
      : lines_(lines), next_filled_(lines.size() + 1) {
    for (const std::string_view line : lines) {
      squeezed_.push_back(squeezed(line));
    }
    next_filled_.back() = lines.size();
    for (std::size_t i = lines.size(); i-- > 0;) {
      next_filled_[i] = squeezed_[i].empty() ? next_filled_[i + 1] : i;
    }
  }

  Fit fit(const std::vector<Hunk>& hunks, int ignore) {
    Fit fit;
    for (const Hunk& hunk : hunks) {
      const Placement none;
      std::vector<Placement> places =
          find(hunk, fit.placements.empty() ? none : fit.placements.back(), ignore);
      if (places.size() != 1 || !is_complete(places[0])) {
        const Verdict placed = places.size() > 1 ? Verdict::Ambiguous : Verdict::Incomplete;
        fit.verdict = places.empty() ? Verdict::NoFit : placed;
        fit.failed_hunk = fit.placements.size();
        for (const Placement& place : places) {
          fit.rivals.push_back(place.begin);
        }
        break;
      }
      fit.placements.push_back(std::move(places[0]));
    }
    return fit;
  }

 private:
  // The place that the header names wins, moved as far as the hunk before it was. Any other must be the only
  // one.
  std::vector<Placement> find(const Hunk& hunk, const Placement& previous, int ignore) {
    const long long expected = stated_start(hunk) + previous.drift;
    const std::size_t first = first_free(previous);
    std::vector<Probe> probes;
    if (!hunk.damaged) {
      probes.push_back(probe_of(hunk, false, 0));
    }
    probes.push_back(probe_of(hunk, true, 0));
    for (const Probe& probe : probes) {
      if (std::cmp_greater_equal(expected, first) && std::cmp_less_equal(expected, lines_.size())) {
        if (auto place = match(probe, static_cast<std::size_t>(expected)); place && is_complete(*place)) {
          place->drift = previous.drift;
          return {*place};
        }
      }
    }
    for (int ignored = 1; ignored <= ignore; ++ignored) {
      probes.push_back(probe_of(hunk, true, ignored));
    }
    std::vector<Placement> places;
    std::vector<Placement> incomplete;
    for (auto probe = probes.begin(); probe != probes.end() && places.empty(); ++probe) {
      for (std::size_t at = first; at < lines_.size() && places.size() < most_rivals; ++at) {
        if (probe->loose && at != first && squeezed_[at - 1].empty()) {  // a run of blank lines is one place
          continue;
        }
        if (std::optional<Placement> place = match(*probe, at); place && is_complete(*place)) {
          place->drift += static_cast<long long>(place->begin - at);
          places.push_back(std::move(*place));
        } else if (place) {
          incomplete = {*place};
        }
      }
    }
    return places.empty() ? incomplete : places;
  }

  // Hunks may share context, but not changes.
  static std::size_t first_free(const Placement& previous) {
    std::size_t first = previous.begin;
    for (const PlacedLine& placed : previous.lines) {
      if (placed.line.kind != Kind::Context) {
        first = placed.at + (placed.line.kind == Kind::Removed ? 1 : 0);
      }
    }
    return first;
  }

  std::optional<Placement> match(const Probe& probe, std::size_t start) {
    Placement place{probe.hunk, start, start,
                    static_cast<long long>(start) - stated_start(*probe.hunk) - probe.ignored_before,
                    probe.ignored_before + probe.ignored_after};
    for (const Probe::Line& wanted : probe.lines) {
      if (++comparisons_ > most_comparisons) {
        throw Error("the diff and the file repeat themselves too much to be matched; use `git apply`");
      }
      if (!(probe.loose ? take_loosely(wanted, place) : take_exactly(wanted, place))) {
        return std::nullopt;
      }
    }
    const auto filled =
        std::ranges::find_if(place.lines, [](const PlacedLine& p) { return p.line.kind != Kind::Added; });
    if (filled != place.lines.end()) {
      place.begin = filled->at;
    }
    return place;
  }

  bool take_exactly(const Probe::Line& wanted, Placement& place) const {
    const bool added = wanted.line.kind == Kind::Added;
    if (!added && (place.end == lines_.size() || lines_[place.end] != wanted.text)) {
      return false;
    }
    place.lines.push_back({wanted.line, place.end});
    place.end += added ? 0 : 1;
    return true;
  }

  bool take_loosely(const Probe::Line& wanted, Placement& place) const {
    const std::size_t next = wanted.text.empty() && wanted.line.kind == Kind::Removed &&
                                     place.end < lines_.size() && squeezed_[place.end].empty()
                                 ? place.end
                                 : next_filled_[place.end];
    const auto is = [&](const std::string& text) { return next < lines_.size() && squeezed_[next] == text; };
    HunkLine line = wanted.line;
    if (line.kind == Kind::Added || !is(wanted.text)) {
      if (!wanted.whole.empty() && is(wanted.whole)) {
        line = {Kind::Context, line.whole, line.whole};  // such as "--count;"
      } else if (line.kind == Kind::Added) {
        place.lines.push_back({line, place.end});
        return true;
      } else {
        return false;
      }
    }
    place.lines.push_back({line, next});
    place.end = next + 1;
    return true;
  }

  const std::vector<std::string_view>& lines_;
  Strings squeezed_;
  std::vector<std::size_t> next_filled_;
  std::size_t comparisons_ = 0;
};

std::size_t lines_matched(const Fit& fit) {
  std::size_t count = 0;
  for (const Placement& place : fit.placements) {
    count +=
        std::ranges::count_if(place.lines, [](const PlacedLine& p) { return p.line.kind != Kind::Added; });
  }
  return count;
}

// For a diff that fits both ways: an append, say, or a change that makes one place look like another.
Fit choose_direction(Fit forward, const Fit& backward) {
  const Placement& ahead = forward.placements.front();
  const Placement& back = backward.placements.front();
  const bool same_place = ahead.begin <= back.end && back.begin <= ahead.end;
  if (!same_place && ahead.drift != 0 && back.drift != 0) {
    return {.verdict = Verdict::Ambiguous, .rivals = {ahead.begin, back.begin}};
  }
  if (same_place ? lines_matched(backward) > lines_matched(forward) : ahead.drift != 0) {
    return {Verdict::AlreadyApplied};
  }
  return forward;
}

}  // namespace

std::string squeezed(std::string_view line) {
  std::string text;
  // Web pages keep indentation as no-break spaces.
  const std::string plain = replace_all(line, "\xC2\xA0", " ");
  for (const std::string_view word : split(plain, " \t\r\f\v")) {
    text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

Fit fit_hunks(const std::vector<std::string_view>& lines, const std::vector<Hunk>& hunks) {
  Fitter fitter(lines);
  Fit forward = fitter.fit(hunks, 0);
  std::vector<Hunk> undoing;
  std::ranges::transform(hunks, std::back_inserter(undoing), reversed);
  const auto is_applied = [](const Fit& fit) {
    return fit.verdict == Verdict::Fits && lines_matched(fit) > 0;
  };
  if (const Fit backward = fitter.fit(undoing, 0); is_applied(backward)) {
    return forward.verdict == Verdict::Fits ? choose_direction(std::move(forward), backward)
                                            : Fit{Verdict::AlreadyApplied};
  }
  if (forward.verdict != Verdict::NoFit) {
    return forward;
  }
  forward = fitter.fit(hunks, most_context_ignored);
  const bool was_applied =
      forward.verdict == Verdict::NoFit && is_applied(fitter.fit(undoing, most_context_ignored));
  return was_applied ? Fit{Verdict::AlreadyApplied} : forward;
}

}  // namespace gpubuild::patch
