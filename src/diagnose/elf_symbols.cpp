#include "diagnose/elf_symbols.h"

#include <cstdint>

#include "base/text.h"
#include "platform/input.h"

namespace gpubuild {
namespace {

constexpr std::size_t section_size = 64;
constexpr std::size_t symbol_size = 24;
constexpr std::uint64_t dynamic_symbols = 11;
constexpr std::uint64_t weak = 2;
constexpr std::uint64_t largest_table = 128 << 20;

// What lies beyond the bytes reads as zero.
std::uint64_t field(std::string_view bytes, std::uint64_t at, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size && at + i < bytes.size(); ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[at + i])} << (8 * i);
  }
  return value;
}

}  // namespace

bool visit_symbols(const std::string& path, SymbolUse use,
                   const std::function<void(std::string_view)>& visit) {
  const std::string header = read_range(path, 0, 64);
  if (!header.starts_with("\177ELF\2\1")) {
    return false;
  }
  const std::string sections = read_range(path, field(header, 40, 8), field(header, 60, 2) * section_size);
  const auto content = [&](std::uint64_t section) {
    return read_range(path, field(sections, section + 24, 8),
                      std::min(field(sections, section + 32, 8), largest_table));
  };
  for (std::size_t section = 0; section < sections.size(); section += section_size) {
    if (field(sections, section + 4, 4) != dynamic_symbols) {
      continue;
    }
    const std::string symbols = content(section);
    const std::string names = content(field(sections, section + 40, 4) * section_size);
    for (std::size_t at = 0; at < symbols.size(); at += symbol_size) {
      const std::uint64_t name = field(symbols, at, 4);
      const bool is_defined = field(symbols, at + 6, 2) != 0;
      const bool is_needed = !is_defined && field(symbols, at + 4, 1) >> 4 != weak;
      if (name < names.size() && (use == SymbolUse::Defined ? is_defined : is_needed)) {
        visit(before(std::string_view(names).substr(name, 1 << 14), std::string_view("\0", 1)));
      }
    }
    return true;
  }
  return false;
}

}  // namespace gpubuild
