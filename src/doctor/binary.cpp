#include "doctor/binary.h"

#include <cstdint>
#include <cstring>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/files.h"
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

constexpr std::size_t fatbin_header = 16;
constexpr std::size_t shortest_entry = 44;
constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint16_t native_entry = 2;
// A cubin with no kernel takes 0.7 to 2.3 KB, and the smallest kernel some 2 KB more.
constexpr std::uint64_t largest_empty_cubin = 2400;
constexpr std::uint32_t for_one_chip = 1 << 20;
constexpr std::uint32_t for_one_family = 1 << 21;

template <typename T>
T number_at(std::string_view bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

bool holds_kernels(std::string_view header, std::string_view cubin) {
  return cubin.starts_with("\177ELF") ? cubin.contains(".text.") : field(header, 56, 8) > largest_empty_cubin;
}

// Where the linked device code of an ELF library or program is: its offset and its size.
std::pair<std::uint64_t, std::uint64_t> linked_code_in(std::string_view bytes) {
  const std::uint64_t table = field(bytes, 40, 8);
  const std::uint64_t count = bytes.starts_with("\177ELF\2\1") ? field(bytes, 60, 2) : 0;
  const std::uint64_t names = field(bytes, table + (field(bytes, 62, 2) * section_size) + 24, 8);
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t section = table + (index * section_size);
    const std::uint64_t name = names + field(bytes, section, 4);
    if (name < bytes.size() && bytes.substr(name).starts_with(std::string_view(".nv_fatbin\0", 11))) {
      return {field(bytes, section + 24, 8), field(bytes, section + 32, 8)};
    }
  }
  return {};
}

// Of a cubin or a PTX file that stands alone.
std::optional<Arch> arch_of_lone_file(std::string_view bytes) {
  constexpr std::uint64_t cuda_machine = 190;
  if (bytes.starts_with("\177ELF") && field(bytes, 18, 2) == cuda_machine) {
    // From version 8 of the ABI the architecture is the second byte of the flags.
    return Arch{static_cast<int>(field(bytes, field(bytes, 8, 1) >= 8 ? 49 : 48, 1))};
  }
  const std::string_view target = bytes.starts_with("//") ? after(bytes.substr(0, 4096), "\n.target ") : "";
  std::optional<Arch> arch = Arch::parse(target.substr(0, target.find_first_of(", \r\n")));
  if (arch) {
    arch->ptx = true;
  }
  return arch;
}

void read_entries(std::string_view entries, DeviceObject& object) {
  bool cubins_have_kernels = false;
  while (entries.size() >= shortest_entry) {
    const auto kind = number_at<std::uint16_t>(entries, 0);
    const auto header = number_at<std::uint32_t>(entries, 4);
    const auto payload = number_at<std::uint64_t>(entries, 8);
    const auto sm = number_at<std::uint32_t>(entries, 28);
    if (header < shortest_entry || header > entries.size() || payload > entries.size() - header) {
      return;
    }
    if ((kind == ptx_entry || kind == native_entry) && sm < 1000) {
      const auto flags = number_at<std::uint32_t>(entries, 40);
      const char* unless_chip = (flags & for_one_family) != 0 ? "f" : "";
      object.archs.push_back(
          {static_cast<int>(sm), (flags & for_one_chip) != 0 ? "a" : unless_chip, kind == ptx_entry});
    }
    if (kind == native_entry) {
      cubins_have_kernels |= holds_kernels(entries.substr(0, header), entries.substr(header, payload));
      object.has_kernels = cubins_have_kernels;
    }
    entries.remove_prefix(header + payload);
  }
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

// A fat binary is a 16-byte header (magic, version 1, header size, size of the rest) and then entries, each
// with its kind at offset 0, its header's size at 4, its payload's size at 8, its architecture at 28, and
// that architecture's suffix among the flags at 40.

Archs BinaryFacts::archs() const {
  const bool has_kernels = std::ranges::any_of(objects, &DeviceObject::has_kernels);
  Archs all;
  for (const DeviceObject& object : objects) {
    if (object.has_kernels == has_kernels) {
      append(all, object.archs);
    }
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
  if (const std::optional<Arch> arch = arch_of_lone_file(bytes)) {
    facts.objects.push_back({.size = bytes.size(), .archs = {*arch}});
  }
  const auto [linked_start, linked_size] = linked_code_in(bytes);
  for (std::string_view rest = after(bytes, fatbin_start); rest.size() >= 8;
       rest = after(rest, fatbin_start)) {
    const auto size = number_at<std::uint64_t>(rest, 0);
    if (size <= rest.size() - 8) {
      DeviceObject object{.offset = bytes.size() - rest.size() - fatbin_start.size(),
                          .size = fatbin_header + size};
      object.is_linked = object.offset >= linked_start && object.offset - linked_start < linked_size;
      read_entries(rest.substr(8, size), object);
      if (!object.archs.empty()) {
        facts.objects.push_back(std::move(object));
      }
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
