#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpubuild {

// Finds any number of phrases in a stream, with one table look-up a byte (Aho and Corasick's automaton).
// Spaces, line ends, quotes and bytes outside ASCII are passed over, and '\' is '/'. So a phrase is found
// however a console wrapped it, and whichever quotes and code page the tool used.
class Phrases {
 public:
  using Id = std::uint32_t;

  struct Cursor {
    std::uint32_t state = 0;
    std::uint64_t count = 0;  // of the bytes so far that were not passed over
  };

  // Phrases that differ only in what is passed over get the same id.
  Id add(std::string_view phrase);
  // Call once, after the last add().
  void compile();

  std::size_t size() const { return lengths_.size(); }
  std::uint32_t length(Id id) const { return lengths_[id]; }

  // Calls found(id, index of its last byte) with `cursor` just behind each phrase.
  template <typename Found>
  void scan(std::string_view text, Cursor& cursor, Found found) const {
    const std::uint32_t* next = next_.data();
    std::uint32_t state = cursor.state;
    std::uint64_t count = cursor.count;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::uint32_t column = columns_[static_cast<unsigned char>(text[at])];
      state = next[state + column];
      count += column != 0 ? 1 : 0;
      if (state >= ends_phrase) [[unlikely]] {
        state -= ends_phrase;
        cursor.count = count;
        for (const Id id : endings_[state / width_]) {
          found(id, at);
        }
      }
    }
    cursor = {state, count};
  }

 private:
  static constexpr std::uint32_t ends_phrase = 1U << 31;

  std::map<std::string, Id> ids_;
  std::vector<std::uint32_t> lengths_;
  std::array<std::uint8_t, 256> columns_{};  // 0 is passed over; 1 is in no phrase
  std::uint32_t width_ = 2;
  std::vector<std::uint32_t> next_;  // a state is the offset of its row
  std::vector<std::vector<Id>> endings_;
};

}  // namespace gpubuild
