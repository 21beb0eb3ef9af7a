#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "detect/inventory.h"

namespace gpubuild {

// The two drivers of one compiler: "x86_64-conda-linux-gnu-gcc" and "x86_64-conda-linux-gnu-g++".
struct CompilerNames {
  CompilerKind kind;
  std::string prefix;
  std::string c;
  std::string cxx;
};

// From either driver's file name. Nothing for any other program, such as "gcc-ar" or "clang-format".
std::optional<CompilerNames> compiler_names(std::string_view name);
// No prefix, or one for this processor and Linux.
bool is_native_prefix(std::string_view prefix, std::string_view processor);

// The name of the folders of scripts that stand for a compiler, which the settings may put on PATH.
inline constexpr std::string_view compiler_overlay_name = "gpubuild-compiler";
// Beside each script, a link with this ending names the compiler.
inline constexpr const char* compiler_link_suffix = ".real";
bool is_compiler_overlay(std::string_view folder);

}  // namespace gpubuild
