#include "patch/patch.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/lists.h"
#include "base/log.h"
#include "cli/ci_report.h"
#include "cli/commands.h"
#include "cli/selection.h"
#include "patch/from_diff/from_diff.h"
#include "patch/line_diff.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/writing.h"
#include "project/scan.h"
#include "report/findings_text.h"
#include "report/patch_report.h"
#include "report/sarif.h"

namespace gpubuild {
namespace {

struct Options {
  std::string folder;
  bool diff = false;
  bool check = false;
  bool revert = false;
  bool list = false;
  std::string sarif;
  std::string from;
  std::string target;
  std::string torch;
  PatchOptions patch;
  ChoiceOptions choice;
};

Version torch_version(const std::string& text) {
  Version version = Version::leading(text);
  if (version.empty() && text != "none") {
    throw Error(fmt::format("--torch takes a version such as 2.11, or none, not '{}'", text));
  }
  return version;
}

// Flags describe the target; what they leave open comes from this machine.
PatchPlan plan_for(const Options& options, const Context& context) {
  const std::optional<Version> cuda = Version::parse(options.choice.cuda);
  PatchTarget target{.os = host_os};
  Needs needs;
  if (cuda && !options.torch.empty()) {
    needs = scan_project(options.folder, options.choice.profile);
  } else {
    ChoiceOptions choice = options.choice;
    choice.skips_vcvarsall = true;
    Selection selection = select_toolchain(choice, options.folder, context);
    needs = std::move(selection.needs);
    const std::optional<Python>& python = selection.inventory.python;
    if (selection.resolution.toolchain) {
      target = target_of(*selection.resolution.toolchain, selection.inventory);
    } else if (!cuda && (!options.choice.cuda.empty() || (options.torch.empty() && options.target.empty()))) {
      throw Error(
          "there is no working toolchain to patch for (gpubuild doctor says why); describe the target, "
          "as in --cuda 13.0 --torch 2.11 --target linux");
    }
    const bool may_use_torch = needs.torch != TorchUse::Unused || needs.build_system == BuildSystem::None;
    if (target.torch.empty() && may_use_torch && python && python->torch) {
      target.torch = python->torch->number();
    }
  }
  target.cuda = cuda.value_or(target.cuda);
  if (!options.torch.empty()) {
    target.torch = torch_version(options.torch);
  }
  if (!options.target.empty()) {
    target.os = options.target == "windows" ? Os::Windows : Os::Linux;
  }
  return plan_patch(needs, target, options.patch);
}

Outcome revert(const std::string& folder, const Context& context) {
  const Reverted reverted = Journal::exists(folder) ? Journal(folder).revert() : Reverted();
  const bool idle = reverted.files.empty() && reverted.findings.empty();
  return {reverted.findings.empty() ? exit_ok : exit_problem,
          context.json ? revert_document(reverted)
                       : (idle ? "Nothing to revert.\n"
                               : fmt::format("Restored {}.\n", count_of(reverted.files.size(), "file"))) +
                             findings_text(reverted.findings, context.style)};
}

// For CI, each pending edit is a finding too.
Findings with_pending_edits(const PatchPlan& plan, const Options& options) {
  const std::vector<Rule> rules = load_rules(options.patch.rule_folders);
  Findings findings = plan.findings;
  for (const Edit& edit : plan.edits) {
    const auto rule = std::ranges::find(rules, edit.rule, &Rule::id);
    findings.push_back({edit.rule, Severity::Error,
                        rule == rules.end() ? "The diff changes this." : rule->summary, "",
                        "`gpubuild patch` repairs this", edit.file, edit.line});
  }
  return findings;
}

// A run that was cut short is undone before the files are read.
PatchPlan take_diff(const Options& options, bool writes) {
  const std::string diff = read_file(options.from);
  std::optional<Journal> journal;
  if (writes && Journal::exists(options.folder)) {
    journal.emplace(options.folder);
  }
  PatchPlan plan = plan_diff(options.folder, diff, options.from);
  if (writes && !plan.changes.empty()) {
    (journal ? *journal : journal.emplace(options.folder)).apply(plan.changes);
  }
  plan.findings_once_applied = plan.findings;
  return plan;
}

std::string headline(const Options& options, const PatchPlan& plan, bool writes) {
  const std::string cause = options.from.empty() ? "for " + describe(plan.target) : "from " + options.from;
  if (!plan.edits.empty()) {
    return fmt::format("{} {} {}:\n", writes ? "Made" : "Would make", describe(plan), cause);
  }
  if (options.from.empty()) {
    return fmt::format("Nothing to patch {}.\n", cause);
  }
  return has_errors(plan.findings) ? "No file was changed.\n" : options.from + " is already applied.\n";
}

Outcome patch(const Options& options, const Context& context) {
  const bool writes = !options.diff && !options.check;
  const PatchPlan plan = options.from.empty() ? plan_for(options, context) : take_diff(options, writes);
  if (writes && options.from.empty()) {
    apply_patch(plan);
  }
  const Findings& findings = writes ? plan.findings_once_applied : plan.findings;
  const bool pending = !plan.edits.empty() || (options.check && Journal::is_unfinished(options.folder));
  const int exit_code = has_errors(findings) || (options.check && pending) ? exit_problem : exit_ok;
  const Findings for_ci =
      options.check && (!options.sarif.empty() || context.environment.has("GITHUB_ACTIONS"))
          ? with_pending_edits(plan, options)
          : findings;
  if (!options.sarif.empty()) {
    write_file(options.sarif, sarif_document(relative_to_repository(for_ci, options.folder)));
  }
  std::string diff;
  if (options.diff) {
    for (const FileChange& change : plan.changes) {
      diff += unified_diff(change);
    }
  }
  if (context.json) {
    return {exit_code, patch_document(exit_code == exit_ok, plan.edits, findings, diff), for_ci,
            options.folder};
  }
  const Style style = options.diff ? Style() : context.style;
  std::string text = headline(options, plan, writes);
  text += edits_text(plan.edits, context.verbose, style) + findings_text(findings, style);
  if (options.diff) {
    log::progress(trim(text));
    return {exit_code, diff};
  }
  if (!plan.edits.empty()) {
    text += writes ? "\nThe same command with --revert undoes them.\n"
                   : "\n--diff shows them, and the same command without --check makes them.\n";
  }
  return {exit_code, text, for_ci, options.folder};
}

Outcome run(const Options& options, const Context& context) {
  if ((options.list && options.revert) ||
      ((options.list || options.revert) && (options.diff || options.check))) {
    throw Error("--list and --revert each go without the other, and without --diff and --check");
  }
  if (!options.sarif.empty() && !options.check) {
    throw Error("--sarif goes with --check");
  }
  if (!options.from.empty() && (options.list || !options.patch.only.empty() || !options.patch.skip.empty() ||
                                !options.patch.exclude.empty() || !options.patch.rule_folders.empty())) {
    throw Error(
        "--from applies the whole diff and no rule, so it takes no --list, --rules, --only, --skip or "
        "--exclude");
  }
  if (options.list) {
    const std::vector<Rule> rules = load_rules(options.patch.rule_folders);
    return {exit_ok, context.json ? rules_document(rules) : rules_text(rules, context.style)};
  }
  if (!is_folder(options.folder)) {
    throw Error(options.folder.empty() ? "name the project's folder, as in 'gpubuild patch .'"
                                       : fmt::format("{} is not a folder", options.folder));
  }
  if (options.revert &&
      (!options.patch.only.empty() || !options.patch.skip.empty() || !options.patch.exclude.empty())) {
    throw Error("--revert undoes everything, so it takes no --only, --skip or --exclude");
  }
  return options.revert ? revert(options.folder, context) : patch(options, context);
}

}  // namespace

CommandSpec patch_command() {
  const auto options = std::make_shared<Options>();
  std::vector<Flag> flags = {
      {"DIR", "", "The project's folder", &options->folder},
      {"--diff", "", "Print the changes as a diff and change nothing", &options->diff},
      {"--check", "", "Change nothing, and exit with 1 if anything would change", &options->check},
      {"--sarif", "FILE", "With --check, also write what is pending as SARIF", &options->sarif},
      {"--revert", "", "Undo every earlier patch, keeping your own edits", &options->revert},
      {"--from", "FILE", "Apply this unified diff instead of the rules", &options->from},
      {"--list", "", "List the rules", &options->list},
      {"--rules", "DIR", "Also use the .rule files in this folder", &options->patch.rule_folders},
      {"--only", "ID", "Use only this rule; may be repeated", &options->patch.only},
      {"--skip", "ID", "Leave out this rule; may be repeated", &options->patch.skip},
      {"--exclude", "GLOB", "Leave these files or folders alone; may be repeated", &options->patch.exclude},
      {"--target", "", "The system to patch for", &options->target, {"windows", "linux"}},
      {"--torch", "VERSION|none", "The PyTorch to patch for, installed or not", &options->torch},
  };
  append(flags, options->choice.flags());
  return {.name = "patch",
          .summary = "Repair a project's source for the chosen toolchain",
          .examples = {"gpubuild patch . --diff",
                       "gpubuild patch . --check --target windows --cuda 13.0 --torch 2.11",
                       "gpubuild patch . --revert"},
          .flags = std::move(flags),
          .run = [options](const Context& context) { return run(*options, context); }};
}

}  // namespace gpubuild
