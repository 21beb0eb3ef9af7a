#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "syntax/lexer.h"

namespace gpubuild::patch {

// A token that a file must hold for a pattern to match.
struct RequiredToken {
  Strings globs;           // it fits one of them
  bool in_string = false;  // it may be a string, or part of one
  char preceded_by = 0;    // the last byte of the token before it, where that is fixed
};

// Finds in one pass over a file's bytes which patterns might match it, so that most files are never lexed.
class Keywords {
 public:
  // Stands for anything that looks like the declaration of an array whose size is not a number.
  static constexpr std::string_view array_declaration = "[]";
  static constexpr std::size_t bucket_count = 4096;

  using Found = std::vector<bool>;
  // Each group must have one of its keywords found.
  using Requirement = std::vector<std::vector<std::uint32_t>>;

  // A literal such as 512L counts as the word `long`.
  Keywords();

  Requirement require(const std::vector<RequiredToken>& tokens);
  Found scan(std::string_view text, Language language) const;
  static bool is_met(const Requirement& requirement, const Found& found);

 private:
  struct Keyword {
    std::string word;
    bool is_prefix = false;
    bool in_string = false;
    char preceded_by = 0;

    bool operator==(const Keyword&) const = default;
  };

  std::uint32_t add(const Keyword& keyword);
  void scan_stretch(std::string_view text, bool is_string, Found& found) const;

  std::vector<Keyword> keywords_;
  // By a hash of the first two bytes and, for whole words, the size and the last byte.
  std::vector<std::vector<std::uint32_t>> buckets_ = std::vector<std::vector<std::uint32_t>>(bucket_count);
  std::bitset<bucket_count> occupied_;
};

}  // namespace gpubuild::patch
