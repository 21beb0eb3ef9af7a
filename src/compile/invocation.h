#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

namespace gpubuild {

// A call of nvcc, gcc or clang that compiles one source file to one object file.
struct Invocation {
  bool is_nvcc = false;
  Strings words;  // the call, without what asks for a dependency file
  std::string source;
  std::string object;
  std::string dependency_file;  // empty if none is wanted
  Strings dependency_targets;
  bool wants_phony_targets = false;
};

// Nothing for any other call, or for one that must run as it is. Pure.
std::optional<Invocation> parse_invocation(const Strings& words);
// Whether a gcc or clang command reads or writes files beyond its source, headers and object. Pure.
bool needs_plain_compile(const Strings& words);
// The folders that a command's flags name for headers. Pure.
Strings header_folders(const Strings& words);
// In Make's syntax, as -MD writes it. Pure.
std::string dependency_rule(const Invocation& invocation, const Strings& files);

}  // namespace gpubuild
