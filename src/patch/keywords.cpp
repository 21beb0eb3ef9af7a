#include "patch/keywords.h"

#include <algorithm>
#include <array>
#include <bit>

namespace gpubuild {
namespace {

constexpr std::size_t shortest = 2;

std::size_t bucket_of(std::string_view word, bool is_prefix) {
  const auto byte = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(word[at])}; };
  const std::size_t start = byte(0) * 131 + byte(1);
  return (is_prefix ? start : start + byte(word.size() - 1) * 613 + word.size() * 1021) %
         Keywords::bucket_count;
}

struct GlobWord {
  std::string_view word;
  bool is_prefix = false;
};

// The longest word that any text fitting the glob holds, whole or as the start of a word.
GlobWord longest_word(std::string_view glob) {
  const auto is_wild = [&](std::size_t at) {
    return at < glob.size() && (glob[at] == '*' || glob[at] == '?');
  };
  GlobWord best;
  for (std::size_t start = 0, end = 0; start < glob.size(); start = end + 1) {
    for (end = start; end < glob.size() && is_word_char(glob[end]);) {
      ++end;
    }
    if (end - start > best.word.size() && (start == 0 || !is_wild(start - 1))) {
      best = {glob.substr(start, end - start), is_wild(end)};
    }
  }
  return best;
}

constexpr std::array<std::uint8_t, 256> word_bytes = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = is_word_char(static_cast<char>(byte)) ? 1 : 0;
  }
  return table;
}();

// Calls `visit` for each word. Edges are found 64 bytes at a time, which spares a mispredicted branch each.
template <typename Visit>
void for_each_word(std::string_view text, Visit visit) {
  std::size_t start = 0;
  std::uint64_t in_word = 0;
  for (std::size_t base = 0; base <= text.size(); base += 64) {
    const std::string_view block = text.substr(base, 64);
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < block.size(); ++at) {
      bits |= std::uint64_t{word_bytes[static_cast<unsigned char>(block[at])]} << at;
    }
    for (std::uint64_t edges = bits ^ (bits << 1 | in_word); edges != 0; edges &= edges - 1) {
      const std::size_t edge = base + static_cast<std::size_t>(std::countr_zero(edges));
      if (in_word != 0 && edge - start >= shortest) {
        visit(std::string_view(text.data() + start, edge - start));
      }
      start = edge;
      in_word ^= 1;
    }
  }
}

}  // namespace

std::uint32_t Keywords::add(std::string_view word, bool is_prefix) {
  const std::size_t bucket = bucket_of(word, is_prefix);
  for (const std::uint32_t id : buckets_[bucket]) {
    if (keywords_[id].word == word && keywords_[id].is_prefix == is_prefix) {
      return id;
    }
  }
  occupied_.set(bucket);
  keywords_.push_back({std::string(word), is_prefix});
  return buckets_[bucket].emplace_back(static_cast<std::uint32_t>(keywords_.size() - 1));
}

Keywords::Requirement Keywords::require(const std::vector<Strings>& tokens) {
  Requirement requirement;
  for (const Strings& globs : tokens) {
    if (std::ranges::all_of(
            globs, [](const std::string& glob) { return longest_word(glob).word.size() >= shortest; })) {
      std::vector<std::uint32_t>& group = requirement.emplace_back();
      for (const std::string& glob : globs) {
        const GlobWord longest = longest_word(glob);
        group.push_back(add(longest.word, longest.is_prefix));
      }
    }
  }
  return requirement;
}

Keywords::Found Keywords::scan(std::string_view text) const {
  Found found(keywords_.size());
  for_each_word(text, [&](std::string_view word) {
    for (const std::size_t bucket : {bucket_of(word, false), bucket_of(word, true)}) {
      if (!occupied_[bucket]) {
        continue;
      }
      for (const std::uint32_t id : buckets_[bucket]) {
        const Keyword& keyword = keywords_[id];
        if (!found[id] && (keyword.is_prefix ? word.starts_with(keyword.word) : word == keyword.word)) {
          found[id] = true;
        }
      }
    }
  });
  return found;
}

bool Keywords::is_met(const Requirement& requirement, const Found& found) {
  return std::ranges::all_of(requirement, [&](const std::vector<std::uint32_t>& group) {
    return std::ranges::any_of(group, [&](std::uint32_t id) { return found[id]; });
  });
}

}  // namespace gpubuild
