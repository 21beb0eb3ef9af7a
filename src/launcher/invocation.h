#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
// Whether it makes objects of source files, and is no question to the compiler. Pure.
bool compiles_files(const Strings& words);
// Whether a gcc or clang command reads or writes files beyond its source, headers and object. Pure.
bool needs_plain_compile(const Strings& words);
// In Make's syntax, as -MD writes it. Pure.
std::string dependency_rule(const Invocation& invocation, const Strings& files);

// One compile as separate commands, so that the preprocessed texts can be pruned between them. The commands
// are for a POSIX shell.
struct CompilePlan {
  std::vector<std::pair<std::string, std::string>> variables;
  Strings preprocessors;
  Strings texts;                // the file that each of those writes
  std::vector<Strings> stages;  // then these, in order; one stage's commands may run together
  std::string warnings;         // nvcc's own, about its flags
};

// Intermediate files go into `folder`. Pure.
CompilePlan plan_for_host(const Invocation& invocation, const std::string& folder);
// The call that makes nvcc print its commands instead of running them. Pure.
Strings nvcc_dry_run(const Invocation& invocation, const std::string& folder);
// From what that printed. Nothing if it holds a step that only nvcc can take. Pure.
std::optional<CompilePlan> plan_for_nvcc(const Invocation& invocation, std::string_view dry_run);

// A command's words with their quotes taken off. Nothing is expanded. Pure.
Strings shell_words(std::string_view command);

}  // namespace gpubuild
