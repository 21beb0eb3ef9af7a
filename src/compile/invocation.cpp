#include "compile/invocation.h"

#include <algorithm>
#include <initializer_list>

#include "base/lists.h"
#include "base/path.h"
#include "compile/pruning_facts.h"

namespace gpubuild {
namespace {

bool is_any(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, word);
}

// "g++" in x86_64-linux-gnu-g++-12.
bool is_named(const std::string& program, std::initializer_list<std::string_view> names) {
  const std::string name = file_name(program);
  return std::ranges::any_of(split(name, "-"),
                             [&](std::string_view part) { return std::ranges::contains(names, part); });
}

bool is_source(std::string_view word) {
  return !word.starts_with('-') && word.contains(".") &&
         is_any(word.substr(word.rfind('.')), {".c", ".cc", ".cpp", ".cxx", ".cu"});
}

// These ask for another result than an object, or for a report on the way to it.
bool changes_the_job(std::string_view word, bool is_nvcc) {
  if (is_any(word, {"-", "-E", "-M", "-MM", "-v"}) || word.contains("\n")) {
    return true;
  }
  if (!is_nvcc) {
    return is_any(word, {"-S", "-H", "-P", "-C", "-CC", "-MG", "-###"}) || word.starts_with("-x") ||
           word.starts_with("-MQ") || word.starts_with("-MJ");
  }
  const std::string_view name = before(word.substr(std::min(word.find_first_not_of('-'), word.size())), "=");
  return word.starts_with('-') && (is_any(name, {"keep", "keep-dir", "save-temps", "dryrun", "verbose",
                                                 "time", "clean", "clean-targets", "odir", "output-directory",
                                                 "objtemp", "objdir-as-tempdir", "dependency-target-name"}));
}

std::string escaped_for_make(std::string_view path) {
  return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

}  // namespace

std::optional<Invocation> parse_invocation(const Strings& words) {
  Invocation call{.is_nvcc = is_named(words.front(), {"nvcc"}), .words = {words.front()}};
  if (!call.is_nvcc && !is_named(words.front(), {"gcc", "g++", "cc", "c++", "clang", "clang++"})) {
    return std::nullopt;
  }
  bool compiles = false;
  bool wants_dependencies = false;
  Strings sources;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool has_value = at + 1 < words.size();
    if (changes_the_job(word, call.is_nvcc)) {
      return std::nullopt;
    }
    if (is_any(word, {"-MD", "-MMD", "--generate-dependencies-with-compile"})) {
      wants_dependencies = true;
    } else if (word == "-MP") {
      call.wants_phony_targets = true;
    } else if (is_any(word, {"-MF", "--dependency-output"}) && has_value) {
      call.dependency_file = words[++at];
    } else if (word == "-MT" && has_value) {
      call.dependency_targets.push_back(words[++at]);
    } else if (word.starts_with("-M") || word.contains("dependenc")) {
      return std::nullopt;
    } else if (word == "-o" && has_value) {
      call.object = words[++at];
      append(call.words, {word, call.object});
    } else {
      compiles |= word == "-c" || (call.is_nvcc && is_any(word, {"-dc", "--compile", "--device-c"}));
      if (is_source(word)) {
        sources.push_back(word);
      }
      call.words.push_back(word);
    }
  }
  if (!compiles || sources.size() != 1 || (!wants_dependencies && !call.dependency_file.empty()) ||
      (!call.is_nvcc && (sources[0].ends_with(".cu") || needs_plain_compile(call.words)))) {
    return std::nullopt;
  }
  call.source = sources[0];
  if (call.object.empty()) {
    if (std::ranges::any_of(
            words, [](const std::string& w) { return w.starts_with("-o") || w.starts_with("--output"); })) {
      return std::nullopt;
    }
    const std::string name = file_name(call.source);
    call.object = name.substr(0, name.rfind('.')) + ".o";
    append(call.words, {"-o", call.object});
  }
  if (!call.object.ends_with(".o")) {
    return std::nullopt;
  }
  if (wants_dependencies && call.dependency_file.empty()) {
    call.dependency_file = call.object.substr(0, call.object.size() - 1) + "d";
  }
  return call;
}

bool needs_plain_compile(const Strings& words) {
  return std::ranges::any_of(words, [](const std::string& word) {
    return std::ranges::any_of(pruning_facts().plain_flags,
                               [&](const std::string& flag) { return word.starts_with(flag); });
  });
}

Strings header_folders(const Strings& words) {
  Strings folders;
  for (std::size_t at = 0; at < words.size(); ++at) {
    for (const std::string_view flag : {"-I", "-isystem", "-iquote", "-idirafter"}) {
      if (words[at].starts_with(flag)) {
        add_once(folders,
                 words[at] == flag && at + 1 < words.size() ? words[at + 1] : words[at].substr(flag.size()));
      }
    }
  }
  return folders;
}

std::string dependency_rule(const Invocation& invocation, const Strings& files) {
  std::string rule = invocation.dependency_targets.empty() ? escaped_for_make(invocation.object)
                                                           : join(invocation.dependency_targets, " ");
  rule += ":";
  std::string phony;
  for (const std::string& file : files) {
    rule += " \\\n " + escaped_for_make(file);
    if (invocation.wants_phony_targets && file != invocation.source) {
      phony += escaped_for_make(file) + ":\n";
    }
  }
  return rule + "\n" + phony;
}

}  // namespace gpubuild
