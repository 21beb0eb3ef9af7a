#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arch.h"

namespace gpubuild {

enum class SymbolUse { Defined, Needed };

// Visits a 64-bit little-endian ELF file's dynamic symbols, and reads only their tables. Weak references are
// not needed. Returns false for any other file.
bool visit_symbols(const std::string& path, SymbolUse use,
                   const std::function<void(std::string_view)>& visit);

inline constexpr std::string_view fatbin_start("\x50\xed\x55\xba\x01\x00\x10\x00", 8);

// One fat binary: the device code of one CUDA file, or of one device link.
struct DeviceObject {
  std::size_t offset = 0;
  std::size_t size = 0;
  Archs archs;
  bool has_kernels = true;  // false for a file of host code, and for the stub that nvcc links in
  bool is_linked = false;   // known to be ready for the driver
};

// What an ELF or PE file holds for the GPU, read from its bytes so that no cuobjdump is needed.
struct BinaryFacts {
  std::vector<DeviceObject> objects;
  std::vector<int> runtime_majors;  // of the shared CUDA runtimes that it names

  // Of the objects with kernels, or else of all.
  Archs archs() const;
};

inline constexpr std::size_t largest_binary = std::size_t{4} << 30;

BinaryFacts read_binary(std::string_view bytes);
// A shared one, by its name.
bool is_library(std::string_view name);
// By its name or mode, and its first bytes. Object files are neither.
bool is_library_or_program(const std::string& path);

}  // namespace gpubuild
