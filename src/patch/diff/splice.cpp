#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/path.h"
#include "base/text.h"
#include "patch/diff/hunks.h"

namespace gpubuild::patch {
namespace {

using Kind = HunkLine::Kind;
using Lines = std::vector<std::string_view>;

constexpr std::string_view bom = "\xEF\xBB\xBF";

std::string_view indent_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool indentation_has_meaning(const std::string& path) {
  const std::string name = to_lower(file_name(path));
  return name.starts_with("makefile") || name == "gnumakefile" ||
         std::ranges::any_of(Strings{".py", ".pyx", ".pyi", ".mk", ".yml", ".yaml"},
                             [&](const std::string& suffix) { return name.ends_with(suffix); });
}

// Gives a hunk's new lines the file's indentation, where the diff's own is lost or differs.
class Indenter {
 public:
  Indenter(const Placement& place, const Lines& lines) : place_(place), lines_(lines) {
    bool flat = true;
    for (const PlacedLine& placed : place.lines) {
      const std::string_view own = indent_of(placed.line.text);
      flat &= own.empty() || own == " ";
      keeps_one_space_ |= own == " " && placed.line.kind != Kind::Context;
      if (placed.line.kind != Kind::Added && !trim(placed.line.text).empty() &&
          (placed.line.kind == Kind::Removed || !place.hunk->damaged)) {
        differs_ |= own != indent_of(lines[placed.at]);
        known_.emplace(own, indent_of(lines[placed.at]));
      }
    }
    const bool lost_markers = std::ranges::any_of(place.lines, [](const PlacedLine& placed) {
      return !placed.line.text.empty() && placed.line.text.size() == placed.line.whole.size();
    });
    lost_ = flat && (lost_markers || differs_);
  }

  bool guessed() const { return guessed_; }

  // `replaced` is the line of the file that it stands in for, if any.
  std::string indented(const PlacedLine& added, std::optional<std::size_t> replaced) {
    const std::string_view own = indent_of(added.line.text);
    std::string text = place_.hunk->damaged ? replace_all(added.line.text.substr(own.size()), "\xC2\xA0", " ")
                                            : std::string(added.line.text.substr(own.size()));
    if (text.empty() || (!lost_ && !differs_)) {
      return std::string(own) + text;
    }
    if (!lost_) {
      const auto known = known_.find(own);
      guessed_ |= known == known_.end();
      return std::string(known == known_.end() ? own : known->second) + text;
    }
    if (own.empty() && keeps_one_space_) {
      return text;
    }
    if (replaced && squeezed(lines_[*replaced]) != squeezed(text)) {
      return std::string(indent_of(lines_[*replaced])) + text;
    }
    guessed_ = true;
    return own.empty() ? text : std::string(nearby_indent(added.at)) + text;
  }

 private:
  std::string_view nearby_indent(std::size_t at) const {
    for (const std::size_t near : {at, at - 1}) {
      if (near < lines_.size() && !trim(lines_[near]).empty() && !indent_of(lines_[near]).empty()) {
        return indent_of(lines_[near]);
      }
    }
    return "  ";
  }

  const Placement& place_;
  const Lines& lines_;
  std::map<std::string_view, std::string_view> known_;  // the diff's indentation to the file's
  bool differs_ = false;
  bool keeps_one_space_ = false;  // the paste shrank indentation, so a line without any had none
  bool lost_ = false;
  bool guessed_ = false;
};

class Splicer {
 public:
  explicit Splicer(std::string_view content)
      : result_(content.starts_with(bom) ? bom : ""),
        content_(content.substr(result_.size())),
        lines_(lines_of(content_)) {
    lacks_last_end_ = !content_.empty() && !content_.ends_with('\n');
  }

  const Lines& lines() const { return lines_; }

  // Returns whether the indentation of a new line had to be guessed.
  bool apply(const Placement& place) {
    Indenter indenter(place, lines_);
    const std::vector<PlacedLine>& all = place.lines;
    const auto is = [](Kind kind) { return [kind](const PlacedLine& p) { return p.line.kind == kind; }; };
    for (auto removed = all.begin(); removed != all.end();) {
      const auto added = std::find_if_not(removed, all.end(), is(Kind::Removed));
      const auto end = std::find_if_not(added, all.end(), is(Kind::Added));
      for (auto line = removed; line != added; ++line) {
        copy_until(line->at);
        ++copied_;
        lacks_last_end_ &= !line->line.ends_file;
      }
      if (added != end) {
        copy_until(removed == added ? insertion_point(added->at, std::prev(end)->line,
                                                      end == all.end() ? nullptr : &*end, place)
                                    : added->at);
      }
      for (auto line = added; line != end; ++line) {
        const bool pairs = added - removed == end - added;
        add(indenter.indented(*line, pairs ? std::optional((removed + (line - added))->at) : std::nullopt));
        lacks_last_end_ |= line->line.ends_file && copied_ == lines_.size();
      }
      removed = end == removed ? end + 1 : end;
    }
    return indenter.guessed();
  }

  std::string finish() {
    const bool ends_with_own_line = copied_ < lines_.size();
    copy_until(lines_.size());
    if (lacks_last_end_ && !ends_with_own_line && result_.ends_with('\n')) {
      result_.resize(result_.size() - (result_.ends_with("\r\n") ? 2 : 1));
    }
    return std::move(result_);
  }

 private:
  // Where the diff does not say on which side of blank lines a block goes, one that ends in a blank line of
  // its own goes after them.
  std::size_t insertion_point(std::size_t at, const HunkLine& last, const PlacedLine* following,
                              const Placement& place) const {
    const bool leads = place.lines.front().line.kind == Kind::Added && at <= place.begin;
    const bool goes_after = following != nullptr && (leads || trim(last.text).empty());
    return std::min(goes_after ? following->at : at, lines_.size());
  }

  std::size_t offset_of(std::size_t line) const {
    return line < lines_.size() ? static_cast<std::size_t>(lines_[line].data() - content_.data())
                                : content_.size();
  }

  void copy_until(std::size_t line) {
    if (line > copied_) {
      result_.append(content_.substr(offset_of(copied_), offset_of(line) - offset_of(copied_)));
      copied_ = line;
    }
  }

  void add(std::string_view text) {
    // The line before gives the line end, as files are sometimes mixed.
    const std::size_t end =
        content_.rfind('\n', std::max<std::size_t>(offset_of(std::max<std::size_t>(copied_, 1)), 1) - 1);
    const std::string_view line_end =
        end != std::string_view::npos && end > 0 && content_[end - 1] == '\r' ? "\r\n" : "\n";
    if (!result_.empty() && result_ != bom && !result_.ends_with('\n')) {
      result_.append(line_end);
    }
    result_.append(result_ == bom && text.starts_with(bom) ? text.substr(bom.size()) : text).append(line_end);
  }

  std::string result_;
  std::string_view content_;
  Lines lines_;
  std::size_t copied_ = 0;
  bool lacks_last_end_ = false;
};

// The file's own mark is set aside, so that of the diff's first line is too.
std::vector<Hunk> without_bom(std::vector<Hunk> hunks) {
  for (Hunk& hunk : hunks) {
    for (HunkLine& line : hunk.lines) {
      if (line.kind != Kind::Added && line.text.starts_with(bom)) {
        line.text.remove_prefix(bom.size());
      }
    }
  }
  return hunks;
}

Finding refusal(const std::string& path, const Fit& fit, const Hunk& hunk) {
  const std::string which = fmt::format("the hunk at line {} of the diff", hunk.line);
  Finding finding{.id = "diff-does-not-fit", .file = path, .line = hunk.old_start};
  if (fit.verdict == Fit::Verdict::Ambiguous) {
    Strings places;
    for (const std::size_t rival : fit.rivals) {
      places.push_back(std::to_string(rival + 1));
    }
    finding.id = "diff-ambiguous";
    finding.message = which + " fits in more than one place, and its line number names none of them";
    finding.evidence = "it fits at lines " + join(places, ", ");
    finding.fix = "correct the line number in its header, or give it more context";
  } else if (fit.verdict == Fit::Verdict::Incomplete) {
    finding.message = which + " does not add or remove as many lines as its header says";
    finding.fix = "copy the diff again in full or, if you edited it, correct the counts in the header";
  } else {
    finding.message = which + " fits nowhere";
    finding.fix = "check out the version that the diff was made for, or make this change by hand";
  }
  return finding;
}

}  // namespace

Spliced splice_hunks(const std::string& path, std::string_view content, const std::vector<Hunk>& hunks) {
  Splicer splicer(content);
  const std::vector<Hunk> wanted = without_bom(hunks);
  const Fit fit = fit_hunks(splicer.lines(), wanted);
  if (fit.verdict == Fit::Verdict::AlreadyApplied) {
    return {};
  }
  if (fit.verdict != Fit::Verdict::Fits) {
    return {.findings = {refusal(path, fit, hunks[fit.failed_hunk])}};
  }
  Spliced result;
  for (const Placement& place : fit.placements) {
    const auto change =
        std::ranges::find_if(place.lines, [](const PlacedLine& p) { return p.line.kind != Kind::Context; });
    const int line = static_cast<int>(change == place.lines.end() ? place.begin : change->at) + 1;
    result.lines.push_back(line);
    const std::string which = fmt::format("the hunk at line {} of the diff", place.hunk->line);
    if (splicer.apply(place) && indentation_has_meaning(path)) {
      result.findings.push_back(
          {"diff-ambiguous", Severity::Error,
           which + " does not show how to indent its new lines, which has meaning in this file", "",
           "get the diff as plain text: on GitHub, add .diff to the address", path, line});
    }
    if (place.context_ignored > 0) {
      result.findings.push_back({"diff-context-differs", Severity::Warning,
                                 fmt::format("{} fits only without {} of its context", which,
                                             count_of(place.context_ignored, "line")),
                                 "", "check the result here", path, line});
    }
  }
  if (!has_errors(result.findings)) {
    result.content = splicer.finish();
  }
  return result;
}

}  // namespace gpubuild::patch
