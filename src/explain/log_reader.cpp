#include "explain/log_reader.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "platform/input.h"

namespace gpubuild {
namespace {

using Kind = LogSign::Kind;

constexpr std::size_t most_recent = 1 << 17;
constexpr std::size_t kept_recent = 1 << 14;
constexpr std::size_t context = 300;  // bytes quoted on either side of a match
constexpr std::size_t warning_reach = 1000;
constexpr int longest_warning = 100;  // in lines
constexpr std::size_t most_quoted_lines = 8;

const Signs& compiled_signs() {
  static const Signs compiled = [] {
    Signs signs;
    for (const auto [i, sign] : std::views::enumerate(log_signs())) {
      signs.add(sign.pattern, i);
    }
    signs.compile();
    return signs;
  }();
  return compiled;
}

// The lines from `first` to `last`, and the next if they end by announcing it.
std::string lines_around(std::string_view text, std::size_t first, std::size_t last) {
  const std::size_t line_start = first == 0 ? 0 : text.rfind('\n', first - 1) + 1;
  std::size_t line_end = std::min(text.find('\n', last), text.size());
  for (int more = 0; more < 2 && line_end < text.size() && text[line_end - 1] == ':'; ++more) {
    line_end = std::min(text.find('\n', line_end + 1), text.size());
  }
  std::size_t start = std::max(line_start, first - std::min(first, context));
  std::size_t end = std::min(line_end, last + context);
  // What a cut leaves of an address would not show where its password is.
  const std::string_view first_word = before(text.substr(start, first - start), " ");
  start += start > line_start ? first_word.rfind('@') + 1 : 0;
  const std::string_view following = text.substr(last, end - last);
  const std::size_t address = following.find("://", following.rfind(' ') + 1);
  end = end < line_end && address != std::string_view::npos ? last + address : end;
  Strings lines;
  for (const std::string_view line : lines_of(text.substr(start, end - start))) {
    if (lines.size() == most_quoted_lines) {
      lines.pop_back();
    }
    lines.push_back(as_utf8(trim(line)));
  }
  return (start > line_start ? "..." : "") + join(lines, "\n") + (end < line_end ? "..." : "");
}

}  // namespace

LogReader::LogReader()
    : lines_([this](std::string_view text, bool continues) { take(text, continues); }),
      matcher_(compiled_signs()),
      sightings_(signs_.size()) {}

void LogReader::take(std::string_view text, bool continues) {
  if (!continues) {
    end_line();
    indent_ = text.find_first_not_of(" \t");
    text.remove_prefix(indent_);
    warning_lines_ = indent_ > warning_indent_ ? warning_lines_ : 0;
    if (warning_lines_ > 0) {
      --warning_lines_;
      warning_until_ = std::numeric_limits<std::uint64_t>::max();
    }
  }
  const std::uint64_t offset = recent_offset_ + recent_.size();
  piece_offset_ = offset;
  recent_ += text;
  matcher_.scan(text, offset,
                [this](std::size_t pattern, const SignMatcher::Match& match) { note(pattern, match); });
  if (recent_.size() > most_recent) {
    quote_settled(offset + text.size() - kept_recent / 2);
    recent_offset_ += recent_.size() - kept_recent;
    recent_.erase(0, recent_.size() - kept_recent);
  }
}

void LogReader::end_line() {
  matcher_.end_line([this](std::size_t pattern, const SignMatcher::Match& match) { note(pattern, match); });
  recent_ += '\n';
  line_offset_ = recent_offset_ + recent_.size();
  warning_until_ = 0;
  line_is_footer_ = false;
}

void LogReader::note(std::size_t pattern, const SignMatcher::Match& match) {
  const LogSign& sign = signs_[pattern];
  const bool in_warning = match.last < warning_until_;
  const auto keep_first = [&](std::optional<Sighting>& first) {
    if (!first) {
      first = {&sign, match};
    }
  };
  switch (sign.kind) {
    case Kind::Warning: warning_until_ = std::max(warning_until_, match.last + warning_reach); break;
    case Kind::QuotingWarning:
    case Kind::LongWarning:
      warning_indent_ = indent_;
      warning_lines_ = sign.kind == Kind::LongWarning ? longest_warning : 1;
      break;
    case Kind::Success: ends_in_success_ = true; break;
    case Kind::Clue: keep_first(sightings_[pattern]); break;
    case Kind::Error:
      // The line before may only have looked wrapped.
      if (warning_until_ < piece_offset_ + warning_reach) {
        warning_until_ = 0;
      }
      if (match.last >= warning_until_ && !line_is_footer_) {
        keep_first(error_);
        ends_in_success_ = false;
      }
      break;
    case Kind::Footer:
      if (!in_warning) {
        keep_first(footer_);
        line_is_footer_ = true;
        if (error_ && error_->match.first >= line_offset_ && match.last - error_->match.last < context) {
          error_.reset();
        }
      }
      break;
    default:
      if (!in_warning || sign.kind == Kind::Alarm) {
        keep_first(sightings_[pattern]);
        ends_in_success_ = false;
      }
  }
}

void LogReader::quote(Sighting& sighting) const {
  const auto index = [&](std::uint64_t offset) { return std::max(offset, recent_offset_) - recent_offset_; };
  sighting.lines = lines_around(recent_, index(sighting.match.first), index(sighting.match.last));
  if (sighting.match.number != 0) {
    sighting.number =
        Version::leading(replace_all(recent_.substr(index(sighting.match.number), 16), "\n", " "));
  }
}

// A sighting is quoted once the text that follows it has arrived.
void LogReader::quote_settled(std::uint64_t before_offset) {
  const auto settle = [&](std::optional<Sighting>& sighting) {
    if (sighting && sighting->lines.empty() && sighting->match.last < before_offset) {
      quote(*sighting);
    }
  };
  std::ranges::for_each(sightings_, settle);
  settle(error_);
  settle(footer_);
}

LogFacts LogReader::finish() {
  lines_.finish();
  end_line();
  quote_settled(recent_offset_ + recent_.size());
  const Sighting first = error_.value_or(footer_.value_or(Sighting()));
  LogFacts facts{.first_error = first.lines,
                 .first_error_offset = first.match.first,
                 .succeeded = ends_in_success_ && !footer_};
  for (const std::optional<Sighting>& sighting : sightings_) {
    if (sighting) {
      facts.sightings.push_back(*sighting);
    }
  }
  return facts;
}

}  // namespace gpubuild
