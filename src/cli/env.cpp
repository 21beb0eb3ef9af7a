#include "base/error.h"
#include "base/lists.h"
#include "cli/commands.h"
#include "cli/selection.h"
#include "env/cmd_script.h"
#include "env/shells.h"
#include "platform/console.h"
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
                                                                           {"powershell", powershell_script},
                                                                           {"github", github_env_lines},
                                                                           {"azure", azure_commands},
                                                                           {"cmake", cmake_script}};
  return all;
}

// The program that started gpubuild, not $SHELL, which names the login shell even inside a bash script.
std::string calling_shell(const Variables& environment) {
  std::string parent = to_lower(before(parent_program_name(), "."));
  if (parent == "pwsh" || parent == "powershell" || parent == "powershell_ise") {
    return "powershell";
  }
  if (parent == "fish" || parent == "cmd") {
    return parent;
  }
  const bool is_posix = host_os != Os::Windows || parent.ends_with("sh") || environment.has("MSYSTEM");
  return is_posix ? "sh" : "cmd";
}

std::string script_for(const std::string& shell, const Selection& selection, const Settings& settings,
                       bool to_file) {
  const Inventory& inventory = selection.inventory;
  if (shell == "cmd") {
    const std::string script = cmd_script(*selection.resolution.toolchain, inventory, selection.needs);
    return !to_file && is_windows_console(Stream::Out) ? script : in_console_encoding(script);
  }
  const bool crosses = inventory.os == Os::Windows && (shell == "sh" || shell == "fish");
  return writers().at(shell)(crosses ? for_posix_shell(settings, inventory.subsystem) : settings);
}

Finding vcvarsall_not_run() {
  return {"vcvarsall-not-run", Severity::Warning, "these settings lack the variables that vcvarsall.bat sets",
          "--machine describes another machine, where it cannot be run from here",
          "use --shell cmd, whose script calls it"};
}

Outcome env(const EnvOptions& options, const Context& context) {
  const std::string named = options.shell.empty() && context.json ? "json" : options.shell;
  const std::string shell = named.empty() ? calling_shell(context.environment) : named;
  if (context.json && shell != "json" && options.output.empty()) {
    throw Error("--json and --shell " + shell + " both want standard output; add --output FILE");
  }
  ChoiceOptions choice = options.choice;
  choice.skips_vcvarsall = shell == "cmd" && !context.json;
  const Selection selection = select_toolchain(choice, options.project, context);
  Findings findings = selection.resolution.findings;
  if (selection.resolution.toolchain && selection.inventory.os == Os::Windows && !selection.is_this_machine &&
      shell != "cmd") {
    findings.push_back(vcvarsall_not_run());
  }
  const bool wants_document = context.json || (shell == "json" && options.output.empty());
  if (!wants_document) {
    report_aside(findings, context);
  }
  if (!selection.resolution.toolchain) {
    return {exit_problem, wants_document ? env_document({}, findings) : ""};
  }
  const Settings settings = settings_for(selection, context);
  const std::string script = shell == "json"
                                 ? env_document(settings, findings)
                                 : script_for(shell, selection, settings, !options.output.empty());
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
  Strings shells{"cmd", "json"};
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
                       "gpubuild env --output cuda.bat && call cuda.bat",
                       "gpubuild env | Out-String | Invoke-Expression",
                       "gpubuild env --shell cmake --output cuda.cmake && cmake -C cuda.cmake -B build"},
          .flags = flags,
          .run = [options](const Context& context) { return env(*options, context); }};
}

}  // namespace gpubuild
