#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/variables.h"
#include "model/inventory.h"

// The variables through which users choose a toolkit or a host compiler, strongest first.
namespace gpubuild {

inline Strings toolkit_variables() {
  return {"CUDA_HOME", "CUDA_PATH", "CUDACXX", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT", "CUDA_BIN_PATH"};
}

inline Strings compiler_variables() {
  return {"CUDAHOSTCXX", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "NVCC_CCBIN", "CXX", "CC"};
}

// Where gpubuild's script for cmd keeps PATH as it was before the script first ran.
inline constexpr const char* plain_path_variable = "GPUBUILD_OLD_PATH";

// A variable that holds a path. In cmd, `set X="C:\a b"` makes the quotes part of the value.
std::string unquoted(const Variables& variables, const std::string& name);
// The words of a list of options, each as written. Spaces between quotes divide nothing.
Strings option_words(std::string_view options);

// A value of NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS, taken apart.
struct NvccFlags {
  std::string host_compiler;
  Strings others;
};

NvccFlags parse_nvcc_flags(std::string_view flags);
// The compiler that one of compiler_variables() names, as written; empty if it names none.
std::string compiler_named_by(std::string_view variable, std::string_view value);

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
