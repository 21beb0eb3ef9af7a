#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace gpubuild {

enum class SymbolUse { Defined, Needed };

// Visits a 64-bit little-endian ELF file's dynamic symbols, and reads only their tables. Weak references are
// not needed. Returns false for any other file.
bool visit_symbols(const std::string& path, SymbolUse use,
                   const std::function<void(std::string_view)>& visit);

}  // namespace gpubuild
