#include "compile/plan.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"

namespace gpubuild {
namespace {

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
