#pragma once

#include <compare>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpubuild {

// Dotted numbers, compared as numbers; missing parts count as zero. An empty version means "unknown".
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> parts) : parts_(parts) {}

  // All of the text: "12.4".
  static std::optional<Version> parse(std::string_view text);
  // The version that the text starts with, or an empty one: "2.11.0+cu130" gives 2.11.0.
  static Version leading(std::string_view text);

  bool empty() const { return parts_.empty(); }
  std::size_t size() const { return parts_.size(); }
  int part(std::size_t index) const { return index < parts_.size() ? parts_[index] : 0; }
  // The first `count` parts: 12.4.131 gives 12.4.
  Version first(std::size_t count) const;
  // 12.4.131 starts with 12 and with 12.4.
  bool starts_with(const Version& prefix) const { return first(prefix.size()) == prefix; }
  std::string str() const;

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::vector<int> parts_;
};

// Conditions that must all hold, such as ">=11.1, <13" or "12.4". Each looks only at as many parts as it
// names, so "<=12.9" admits 12.9.86. With no conditions every version is admitted.
class VersionRange {
 public:
  static std::optional<VersionRange> parse(std::string_view text);

  bool admits(const Version& version) const;
  bool empty() const { return conditions_.empty(); }
  const std::string& str() const { return text_; }

 private:
  struct Condition {
    std::string comparison;
    Version bound;
  };
  std::vector<Condition> conditions_;
  std::string text_;
};

}  // namespace gpubuild
