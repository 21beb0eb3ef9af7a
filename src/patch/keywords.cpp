#include "patch/keywords.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpubuild::patch {
namespace {

constexpr std::size_t shortest = 2;
constexpr std::uint32_t array_id = 0;
constexpr std::uint32_t long_id = 1;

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

// One bit for each of eight bytes, set if it is a letter, a digit or '_'.
std::uint64_t word_bits(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t all = 0;
  std::memcpy(&all, bytes, sizeof all);
  const std::uint64_t low = all & each * 0x7F;
  const auto result_within = [](std::uint64_t values, std::uint64_t first, std::uint64_t last) {
    return (values + each * (0x80 - first)) & ~(values + each * (0x7F - last));
  };
  const std::uint64_t tops = (result_within(low | each * 0x20, 'a', 'z') | result_within(low, '0', '9') |
                              result_within(low, '_', '_')) &
                             ~all;
  return (tops & each * 0x80) * 0x0002040810204081 >> 56;
}

// Calls `visit` for each word. Edges are found 64 bytes at a time, which spares a mispredicted branch each.
template <typename Visit>
void for_each_word(std::string_view text, Visit visit) {
  std::size_t start = 0;
  std::uint64_t in_word = 0;
  for (std::size_t base = 0; base <= text.size(); base += 64) {
    const std::string_view block = text.substr(base, 64);
    std::uint64_t bits = 0;
    std::size_t at = 0;
    for (; at + 8 <= block.size(); at += 8) {
      bits |= word_bits(&block[at]) << at;
    }
    for (; at < block.size(); ++at) {
      bits |= std::uint64_t{is_word_char(block[at])} << at;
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

// The text ahead of the word, without the white space and line splices next to it.
std::string_view text_before(std::string_view text, std::string_view word) {
  auto end = static_cast<std::size_t>(word.data() - text.data());
  while (end > 0 && (is_space(text[end - 1]) || text[end - 1] == '\\')) {
    --end;
  }
  return text.substr(0, end);
}

// `open` is the offset of a '['.
bool may_declare_array(std::string_view text, std::size_t open) {
  constexpr std::size_t reach = 200;
  const auto name = std::find_if_not(text.rend() - static_cast<std::ptrdiff_t>(open), text.rend(),
                                     [](char c) { return c == ' '; });
  const auto start =
      static_cast<std::size_t>(text.rend() - std::find_if_not(name, text.rend(), is_word_char));
  const std::string_view lead = text_before(text, text.substr(start));
  if (name == text.rend() || !is_word_char(*name) || lead.ends_with("return") || lead.ends_with("->") ||
      (!lead.empty() && !is_word_char(lead.back()) && lead.back() != '*' && lead.back() != '>' &&
       lead.back() != ',')) {
    return false;
  }
  const std::string_view rest = text.substr(open + 1, reach);
  const std::string_view size = before(rest, "]");
  const std::string_view next = trim(after(rest, "]")).substr(0, 1);
  if (lead.ends_with(',')) {
    return next == ";";
  }
  // A product has an '=' or a '(' earlier on its line.
  const std::string_view near = lead.substr(lead.size() - std::min(lead.size(), reach));
  return near.substr(near.find_last_of(";{}\n") + 1).find_first_of("=(") == std::string_view::npos &&
         (next == "[" || size.find_first_not_of("0123456789") != std::string_view::npos) &&
         (std::string_view(";=[,").contains(next) || size.contains("["));
}

}  // namespace

Keywords::Keywords() : keywords_{{std::string(array_declaration)}} {
  add({.word = "long", .in_string = true});
}

std::uint32_t Keywords::add(const Keyword& keyword) {
  const std::size_t bucket = bucket_of(keyword.word, keyword.is_prefix);
  for (const std::uint32_t id : buckets_[bucket]) {
    if (keywords_[id] == keyword) {
      return id;
    }
  }
  occupied_.set(bucket);
  keywords_.push_back(keyword);
  return buckets_[bucket].emplace_back(static_cast<std::uint32_t>(keywords_.size() - 1));
}

Keywords::Requirement Keywords::require(const std::vector<RequiredToken>& tokens) {
  Requirement requirement;
  for (const RequiredToken& token : tokens) {
    if (token.globs == Strings{std::string(array_declaration)}) {
      requirement.push_back({array_id});
    } else if (std::ranges::all_of(token.globs, [](const std::string& glob) {
                 return longest_word(glob).word.size() >= shortest;
               })) {
      std::vector<std::uint32_t>& group = requirement.emplace_back();
      for (const std::string& glob : token.globs) {
        const GlobWord longest = longest_word(glob);
        const auto at = static_cast<std::size_t>(longest.word.data() - glob.data());
        const char inner =
            at > 0 && std::string_view("/-.").contains(std::string_view(glob).substr(at - 1, 1))
                ? glob[at - 1]
                : '\0';
        const char preceded_by = at == 0 && !token.in_string ? token.preceded_by : inner;
        group.push_back(add({std::string(longest.word), longest.is_prefix, token.in_string, preceded_by}));
      }
    }
  }
  return requirement;
}

void Keywords::scan_stretch(std::string_view text, bool is_string, Found& found) const {
  const auto look_in = [&](std::size_t bucket, std::string_view word) {
    for (const std::uint32_t id : buckets_[bucket]) {
      const Keyword& keyword = keywords_[id];
      if (!found[id] && (keyword.in_string || !is_string) &&
          (keyword.is_prefix ? word.starts_with(keyword.word) : word == keyword.word)) {
        const std::string_view lead = keyword.preceded_by == 0 ? "" : text_before(text, word);
        found[id] = lead.empty() || lead.back() == keyword.preceded_by;
      }
    }
  };
  for_each_word(text, [&](std::string_view word) {
    if (is_digit(word.front()) && (word.back() == 'L' || word.back() == 'l')) {
      found[long_id] = true;
    }
    if (const std::size_t bucket = bucket_of(word, false); occupied_[bucket]) {
      look_in(bucket, word);
    }
    if (const std::size_t bucket = bucket_of(word, true); occupied_[bucket]) {
      look_in(bucket, word);
    }
  });
}

Keywords::Found Keywords::scan(std::string_view text, Language language) const {
  Found found(keywords_.size());
  if (language == Language::CMake || language == Language::Make) {
    scan_stretch(text, false, found);
    scan_stretch(to_lower(text), false, found);  // CMake's commands come in any letter case
    return found;
  }
  skim(text, language, [&](std::string_view stretch, bool is_string) {
    scan_stretch(stretch, is_string, found);
    for (std::size_t open = stretch.find('[');
         language == Language::Cpp && !is_string && !found[array_id] && open != std::string_view::npos;
         open = stretch.find('[', open + 1)) {
      found[array_id] = may_declare_array(stretch, open);
    }
  });
  return found;
}

bool Keywords::is_met(const Requirement& requirement, const Found& found) {
  return std::ranges::all_of(requirement, [&](const std::vector<std::uint32_t>& group) {
    return std::ranges::any_of(group, [&](std::uint32_t id) { return found[id]; });
  });
}

}  // namespace gpubuild::patch
