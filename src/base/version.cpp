#include "base/version.h"

#include <algorithm>

#include "base/text.h"

namespace gpubuild {

std::optional<Version> Version::parse(std::string_view text) {
  const Version version = leading(text);
  const bool whole = text.find_first_not_of("0123456789.") == std::string_view::npos &&
                     version.size() == static_cast<std::size_t>(std::ranges::count(text, '.')) + 1;
  return whole ? std::optional(version) : std::nullopt;
}

Version Version::leading(std::string_view text) {
  Version version;
  text = trim(text);
  while (!text.empty() && is_digit(text.front())) {
    const std::optional<int> number = leading_int(text);
    if (!number) {
      break;
    }
    version.parts_.push_back(*number);
    const std::size_t end = text.find_first_not_of("0123456789");
    text = end != std::string_view::npos && text[end] == '.' ? text.substr(end + 1) : "";
  }
  return version;
}

Version Version::first(std::size_t count) const {
  Version head = *this;
  head.parts_.resize(std::min(count, size()));
  return head;
}

std::string Version::str() const {
  std::string text;
  for (int number : parts_) {
    text.append(text.empty() ? "" : ".").append(std::to_string(number));
  }
  return text;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t i = 0; i < std::max(size(), other.size()); ++i) {
    if (part(i) != other.part(i)) {
      return part(i) <=> other.part(i);
    }
  }
  return std::strong_ordering::equal;
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  range.text_ = trim(text);
  for (std::string_view piece : split(range.text_, ",")) {
    piece = trim(piece);
    const std::string_view comparison = piece.substr(0, piece.find_first_not_of("<>="));
    const std::optional<Version> bound = Version::parse(trim(piece.substr(comparison.size())));
    if (!bound || !std::ranges::contains(Strings{"", "==", "<", "<=", ">", ">="}, comparison)) {
      return std::nullopt;
    }
    range.conditions_.push_back({comparison.empty() ? "==" : std::string(comparison), *bound});
  }
  return range;
}

bool VersionRange::admits(const Version& version) const {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    const std::strong_ordering order = version.first(condition.bound.size()) <=> condition.bound;
    const char unequal = std::is_lt(order) ? '<' : '>';
    return std::ranges::contains(condition.comparison, std::is_eq(order) ? '=' : unequal);
  });
}

}  // namespace gpubuild
