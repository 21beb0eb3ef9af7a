#include "build/binary.h"

#include <cstdint>
#include <cstring>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/files.h"

// A fat binary is a 16-byte header (magic, version 1, header size, size of the rest) and then entries, each
// with its kind at offset 0, its header's size at 4, its payload's size at 8 and its architecture at 28.
namespace gpubuild {
namespace {

constexpr std::string_view fatbin_start("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
constexpr std::size_t shortest_entry = 32;
constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint16_t native_entry = 2;

template <typename T>
T number_at(std::string_view bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

void read_entries(std::string_view entries, BinaryFacts& facts) {
  while (entries.size() >= shortest_entry) {
    const auto kind = number_at<std::uint16_t>(entries, 0);
    const auto header = number_at<std::uint32_t>(entries, 4);
    const auto payload = number_at<std::uint64_t>(entries, 8);
    const auto sm = number_at<std::uint32_t>(entries, 28);
    if (header < shortest_entry || header > entries.size() || payload > entries.size() - header) {
      return;
    }
    if ((kind == ptx_entry || kind == native_entry) && sm < 1000) {
      add_once(kind == ptx_entry ? facts.ptx_sms : facts.native_sms, static_cast<int>(sm));
    }
    entries.remove_prefix(header + payload);
  }
}

}  // namespace

bool BinaryFacts::runs_on(int sm) const {
  return std::ranges::any_of(native_sms, [&](int own) { return Arch{own}.runs_natively_on(sm); }) ||
         std::ranges::any_of(ptx_sms, [&](int own) { return own <= sm; });
}

Archs BinaryFacts::archs() const {
  Archs all;
  for (int sm : native_sms) {
    all.push_back({sm});
  }
  for (int sm : ptx_sms) {
    all.push_back({.sm = sm, .ptx = true});
  }
  return normalized(all);
}

bool is_library(std::string_view name) {
  return name.ends_with(".so") || name.ends_with(".pyd") || name.ends_with(".dll");
}

bool is_library_or_program(const std::string& path) {
  const bool has_binary_name = is_library(path) || path.ends_with(".exe") || path.ends_with(".a") ||
                               path.ends_with(".lib") || file_name(path).contains(".so.");
  if (!has_binary_name && (path.ends_with(".o") || !is_program(path))) {
    return false;
  }
  const std::string start = try_read(path, 4).value_or("");
  return start == "\177ELF" || start == "!<ar" || start.starts_with("MZ");
}

BinaryFacts read_binary(std::string_view bytes) {
  BinaryFacts facts;
  for (std::string_view rest = after(bytes, fatbin_start); rest.size() >= 8;
       rest = after(rest, fatbin_start)) {
    const auto size = number_at<std::uint64_t>(rest, 0);
    if (size <= rest.size() - 8) {
      read_entries(rest.substr(8, size), facts);
      rest.remove_prefix(8 + size);
    }
  }
  for (const std::string_view name : {"libcudart.so.", "cudart64_"}) {
    for (std::string_view rest = after(bytes, name); !rest.empty(); rest = after(rest, name)) {
      // Up to CUDA 11 Windows writes the minor version too: cudart64_110.dll, cudart64_92.dll.
      if (const int number = leading_int(rest.substr(0, 3)).value_or(0); number > 0) {
        add_once(facts.runtime_majors, number >= 50 ? number / 10 : number);
      }
    }
  }
  return facts;
}

}  // namespace gpubuild
