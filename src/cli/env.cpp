#include "base/error.h"
#include "base/lists.h"
#include "cli/commands.h"
#include "cli/selection.h"
#include "env/shells.h"
#include "platform/host.h"
#include "platform/writing.h"
#include "report/documents.h"

namespace gpubuild {
namespace {

struct EnvOptions {
  std::string project;
  std::string shell;
  std::string output;
  ChoiceOptions choice;
};

const std::map<std::string, std::string (*)(const Settings&)>& writers() {
  static const std::map<std::string, std::string (*)(const Settings&)> all{{"sh", sh_script},
                                                                           {"fish", fish_script},
                                                                           {"github", github_env_lines},
                                                                           {"azure", azure_commands},
                                                                           {"cmake", cmake_script}};
  return all;
}

// The program that started gpubuild, not $SHELL, which names the login shell even inside a bash script.
std::string calling_shell() {
  return parent_program_name() == "fish" ? "fish" : "sh";
}

Outcome env(const EnvOptions& options, const Context& context) {
  const std::string named = options.shell.empty() && context.json ? "json" : options.shell;
  const std::string shell = named.empty() ? calling_shell() : named;
  if (context.json && shell != "json" && options.output.empty()) {
    throw Error("--json and --shell " + shell + " both want standard output; add --output FILE");
  }
  const Selection selection = select_toolchain(options.choice, options.project, context);
  const Findings& findings = selection.resolution.findings;
  const bool wants_document = context.json || (shell == "json" && options.output.empty());
  if (!wants_document) {
    report_aside(findings, context);
  }
  if (!selection.resolution.toolchain) {
    return {exit_problem, wants_document ? env_document({}, findings) : ""};
  }
  const Settings settings = settings_for(selection, context);
  const std::string script =
      shell == "json" ? env_document(settings, findings) : writers().at(shell)(settings);
  if (options.output.empty()) {
    return {.output = script};
  }
  // Other steps' lines may already be in GITHUB_ENV.
  (shell == "github" ? append_file : write_file)(options.output, script);
  return {.output = wants_document ? env_document(settings, findings) : ""};
}

}  // namespace

CommandSpec env_command() {
  const auto options = std::make_shared<EnvOptions>();
  Strings shells{"json"};
  for (const auto& writer : writers()) {
    shells.push_back(writer.first);
  }
  std::vector<Flag> flags{
      {"DIR", "", "The project to choose for", &options->project},
      {"--shell", "", "The language to write; by default the calling shell's", &options->shell, shells},
      {"--output", "FILE", "Write to this file", &options->output}};
  append(flags, options->choice.flags());
  return {.name = "env",
          .summary = "Print the settings for the chosen toolchain",
          .examples = {R"sh(eval "$(gpubuild env)")sh", "gpubuild env --shell fish | source",
                       "gpubuild env --shell cmake --output cuda.cmake && cmake -C cuda.cmake -B build"},
          .flags = flags,
          .run = [options](const Context& context) { return env(*options, context); }};
}

}  // namespace gpubuild
