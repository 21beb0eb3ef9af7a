#include "launcher/invocation.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "launcher/prune/preprocessed.h"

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
    return is_any(word, {"-S", "-H", "-P", "-C", "-CC", "-MG", "-###", "-Q", "--version"}) ||
           word.starts_with("--help") || word.starts_with("-print-") || word.starts_with("-x") ||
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

// The order of nvcc's steps. The one front end that names the module goes before the others.
enum Stage : std::uint8_t { NamingFrontEnd, FrontEnd, Assembler, Later };

Stage stage_of(const Strings& words) {
  const std::string program = file_name(words.front());
  if (program == "cicc" || program == "cudafe++") {
    return std::ranges::contains(words, "--gen_module_id_file") ? NamingFrontEnd : FrontEnd;
  }
  return program == "ptxas" ? Assembler : Later;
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
    } else if (word.starts_with("-M") ||
               (word.starts_with("--") && before(word, "=").contains("dependenc"))) {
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
    return std::ranges::any_of(prune::pruning_facts().plain_flags,
                               [&](const std::string& flag) { return word.starts_with(flag); });
  });
}

bool compiles_files(const Strings& words) {
  const auto asks = [](const std::string& word) { return is_any(word, {"-", "-E", "-M", "-MM"}); };
  return std::ranges::contains(words, "-c") && std::ranges::any_of(words, is_source) &&
         std::ranges::none_of(words, asks);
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

CompilePlan plan_for_host(const Invocation& invocation, const std::string& folder) {
  const std::string program = file_name(invocation.words.front());
  const bool is_c = invocation.source.ends_with(".c") && !program.contains("++");
  const std::string text = join_path(folder, is_c ? "source.i" : "source.ii");
  Strings preprocess = invocation.words;
  std::ranges::replace(preprocess, std::string("-c"), std::string("-E"));
  std::ranges::replace(preprocess, invocation.object, text);
  Strings compile = invocation.words;
  std::ranges::replace(compile, invocation.source, text);
  if (program.contains("clang")) {
    compile.emplace_back("-Wno-unused-command-line-argument");
  }
  return {.preprocessors = {command_line(preprocess, Os::Linux)},
          .texts = {text},
          .stages = {{command_line(compile, Os::Linux)}}};
}

Strings nvcc_dry_run(const Invocation& invocation, const std::string& folder) {
  Strings words = invocation.words;
  append(words, {"--dryrun", "--keep", "--keep-dir", folder});
  return words;
}

std::optional<CompilePlan> plan_for_nvcc(const Invocation& invocation, std::string_view dry_run) {
  CompilePlan plan{.stages = std::vector<Strings>(Later)};
  for (const std::string_view line : lines_of(dry_run)) {
    if (!line.starts_with("#$ ")) {
      plan.warnings.append(line).append(line.empty() ? "" : "\n");
      continue;
    }
    const std::string_view command = line.substr(3);
    const std::string_view name = before(command, "=");
    if (name != command && std::ranges::all_of(name, is_word_char)) {
      plan.variables.emplace_back(name, after(command, "="));
      continue;
    }
    const Strings words = shell_words(command);
    if (words.empty() || words.front() == "--") {
      return std::nullopt;
    }
    const Stage stage = stage_of(words);
    const bool preprocesses =
        std::ranges::contains(words, "-E") && std::ranges::contains(words, invocation.source);
    if (std::ranges::contains(words, "-x") && needs_plain_compile(words)) {
      return std::nullopt;
    }
    if (preprocesses && words.size() > 2 && words[words.size() - 2] == "-o") {
      plan.preprocessors.emplace_back(command);
      plan.texts.push_back(words.back());
    } else if (stage == Later || plan.stages.size() > Later) {
      plan.stages.push_back({std::string(command)});
    } else {
      plan.stages[stage].emplace_back(command);
    }
  }
  return plan.texts.empty() ? std::nullopt : std::optional(plan);
}

Strings shell_words(std::string_view command) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    char c = command[at];
    if (quote == 0 && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) {
      words.emplace_back();
    }
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
      continue;
    }
    if (c == '\\' && at + 1 < command.size() &&
        (quote == 0 || (quote == '"' && std::string_view("\"\\$`").contains(command.substr(at + 1, 1))))) {
      c = command[++at];
    }
    words.back() += c;
  }
  return words;
}

}  // namespace gpubuild
