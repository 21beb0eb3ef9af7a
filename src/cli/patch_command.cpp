#include <fmt/format.h>

#include "base/credentials.h"
#include "base/error.h"
#include "cli/command.h"
#include "doctor/repair.h"
#include "patch/line_diff.h"
#include "patch/revert.h"
#include "platform/files.h"
#include "platform/log.h"
#include "platform/writing.h"
#include "report/ci.h"
#include "report/commands.h"
#include "report/findings.h"

namespace gpubuild {
namespace {

struct PatchArguments : RepairOptions {
  bool diff = false;
  bool check = false;
  bool revert = false;
  bool list = false;
  std::string sarif;
  std::string series;
};

std::string author_of(const Variables& environment) {
  const std::string name = environment.get("GIT_AUTHOR_NAME");
  const std::string address = environment.get("GIT_AUTHOR_EMAIL");
  return name.empty() || address.empty() ? "gpubuild <gpubuild@invalid>"
                                         : printable(fmt::format("{} <{}>", name, address));
}

Outcome repaired(const PatchArguments& options, const Context& context) {
  const bool writes = !options.diff && !options.check && options.series.empty();
  patch::PatchPlan plan = repair(options, writes, context);
  for (Finding& finding : plan.findings) {
    if (options.check && finding.id == "source-file-skipped" && finding.severity == Severity::Warning) {
      finding.severity = Severity::Error;
    }
  }
  const Findings& findings = writes ? plan.findings_once_applied : plan.findings;
  const bool pending =
      options.check && (!plan.edits.empty() || patch::Journal::is_unfinished(options.folder));
  const int exit_code = has_errors(findings) || pending ? exit_problem : exit_ok;
  const bool is_for_ci =
      options.check && (!options.sarif.empty() || context.environment.has("GITHUB_ACTIONS"));
  const Findings for_ci = is_for_ci ? with_pending_edits(plan) : findings;
  if (!options.sarif.empty()) {
    write_file(options.sarif, sarif_document(relative_to_repository(for_ci, options.folder)));
  }
  if (!options.series.empty()) {
    write_file(options.series,
               export_series(plan, prefix_in_repository(options.folder), author_of(context.environment)));
  }
  std::string diff;
  for (const patch::FileChange& change : plan.changes) {
    diff += options.diff ? unified_diff(change) : "";
  }
  if (without_credentials(diff) != diff) {
    log::error(
        "The diff is shown without a password that it quotes, so it will not apply; --export writes one that "
        "does.");
  }
  if (context.json) {
    return {exit_code, patch_document(exit_code == exit_ok, plan, findings, diff), for_ci, options.folder};
  }
  const Style style = options.diff ? Style() : context.style;
  std::string text = patch_headline(plan, options.from, writes) +
                     edits_text(plan.edits, context.verbose, style) +
                     possible_text(plan.possible, context.verbose, style) + findings_text(findings, style);
  if (options.diff) {
    log::progress(trim(text));
    return {exit_code, diff};
  }
  if (!plan.edits.empty() && !options.series.empty()) {
    text += fmt::format("\nNothing was changed. `git am {}` commits them.\n", printable(options.series));
  } else if (!plan.edits.empty()) {
    text += writes ? "\nThe same command with --revert undoes them.\n"
                   : "\n--diff shows them, and the same command without --check makes them.\n";
  }
  return {exit_code, text, for_ci, options.folder};
}

Outcome run(const PatchArguments& options, const Context& context) {
  if (options.list) {
    const std::vector<patch::Rule> rules = patch::load_rules(options.rules.rule_folders);
    return {exit_ok, context.json ? rules_document(rules) : rules_text(rules, context.style)};
  }
  if (!is_folder(options.folder)) {
    throw Error(options.folder.empty() ? "name the project's folder, as in `gpubuild patch .`"
                                       : fmt::format("{} is not a folder", options.folder));
  }
  if (!options.revert) {
    return repaired(options, context);
  }
  const patch::Reverted reverted = patch::revert_folder(options.folder);
  return {has_errors(reverted.findings) ? exit_problem : exit_ok,
          context.json ? revert_document(reverted) : revert_text(reverted, context.style)};
}

}  // namespace

CommandSpec patch_command() {
  const auto options = std::make_shared<PatchArguments>();
  const std::vector<Flag> flags = {
      {"DIR", "", "The project's folder", &options->folder},
      {"--diff", "", "Print the changes as a diff and change nothing", &options->diff},
      {"--check", "", "Change nothing, and exit with 1 if anything would change", &options->check},
      {"--sarif",
       "FILE",
       "With --check, also write what is pending as SARIF",
       &options->sarif,
       {},
       {"--check"}},
      {"--export",
       "FILE",
       "Write the changes as commits for `git am`, and change nothing",
       &options->series,
       {},
       {},
       {"--diff", "--check", "--revert", "--from", "--list"}},
      {"--possible",
       "",
       "Also make the edits that only a compiler can show to be needed",
       &options->rules.all_possible,
       {},
       {},
       {"--revert", "--from", "--list"}},
      {"--revert",
       "",
       "Undo every earlier patch, keeping your own edits",
       &options->revert,
       {},
       {},
       {"--diff", "--check", "--only", "--skip", "--exclude"}},
      {"--from",
       "FILE",
       "Apply this unified diff instead of the rules",
       &options->from,
       {},
       {},
       {"--list", "--rules", "--only", "--skip", "--exclude"}},
      {"--list", "", "List the rules", &options->list, {}, {}, {"--revert", "--diff", "--check"}},
      {"--rules", "DIR", "Also use the .rule files in this folder", &options->rules.rule_folders},
      {"--only", "ID", "Use only this rule; may be repeated", &options->rules.only},
      {"--skip", "ID", "Leave out this rule; may be repeated", &options->rules.skip},
      {"--exclude", "GLOB", "Leave these files or folders alone; may be repeated", &options->rules.exclude},
      {"--target", "", "The system to patch for", &options->target, {"windows", "linux"}},
      {"--torch", "VERSION|none", "The PyTorch to patch for, installed or not", &options->torch},
  };
  return {.name = "patch",
          .summary = "Repair a project's source for the chosen toolchain",
          .examples = {"gpubuild patch . --diff",
                       "gpubuild patch . --check --target windows --cuda 13.0 --torch 2.11",
                       "gpubuild patch . --revert"},
          .flags = with_choice(flags, options->choice, Machines::Any),
          .run = [options](const Context& context) { return run(*options, context); }};
}

}  // namespace gpubuild
