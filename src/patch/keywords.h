#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace gpubuild {

// Finds in one pass over a file's bytes which patterns might match it, so that most files are never lexed.
class Keywords {
 public:
  static constexpr std::size_t bucket_count = 4096;

  using Found = std::vector<bool>;
  // Each group must have one of its keywords found.
  using Requirement = std::vector<std::vector<std::uint32_t>>;

  // Takes Pattern::required_tokens().
  Requirement require(const std::vector<Strings>& tokens);
  Found scan(std::string_view text) const;
  static bool is_met(const Requirement& requirement, const Found& found);

 private:
  struct Keyword {
    std::string word;
    bool is_prefix;
  };

  std::uint32_t add(std::string_view word, bool is_prefix);

  std::vector<Keyword> keywords_;
  // By a hash of the first two bytes and, for whole words, the size and the last byte.
  std::vector<std::vector<std::uint32_t>> buckets_ = std::vector<std::vector<std::uint32_t>>(bucket_count);
  std::bitset<bucket_count> occupied_;
};

}  // namespace gpubuild
