#include "doctor/repair.h"

#include <fmt/format.h>

#include "base/error.h"
#include "patch/diff/from_diff.h"
#include "patch/rules.h"
#include "platform/files.h"
#include "platform/host.h"

namespace gpubuild {
namespace {

using patch::Journal;
using patch::PatchPlan;

Version torch_version(const std::string& text) {
  Version version = Version::leading(text);
  if (version.empty() && text != "none") {
    throw Error(fmt::format("--torch takes a version such as 2.11, or none, not '{}'", text));
  }
  return version;
}

PatchPlan plan_for(const RepairOptions& options, const Host& host) {
  const std::optional<Version> cuda = Version::parse(options.choice.cuda);
  PatchTarget target{.os = host_os};
  Project project;
  if (cuda && !options.torch.empty()) {
    project = scan_project(options.folder, options.choice.profile);
  } else {
    Choice choice = options.choice;
    choice.skips_vcvarsall = true;
    Selection selection = select_toolchain(choice, options.folder, host);
    project = std::move(selection.project);
    const std::optional<Python>& python = selection.inventory.python;
    if (selection.resolution.toolchain) {
      target = patch::target_of(*selection.resolution.toolchain, selection.inventory);
    } else if (!cuda && (!options.choice.cuda.empty() || (options.torch.empty() && options.target.empty()))) {
      throw Error(
          "there is no working toolchain to patch for (gpubuild doctor says why); describe the target, "
          "as in --cuda 13.0 --torch 2.11 --target linux");
    }
    const bool may_use_torch = project.torch != TorchUse::Unused || project.builds.empty();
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
  return patch::plan_patch(project, target, options.rules);
}

// A run that was cut short is undone before the files are read.
PatchPlan take_diff(const RepairOptions& options, bool writes) {
  const std::string diff = read_file(options.from);
  std::optional<Journal> journal;
  if (writes && Journal::exists(options.folder)) {
    journal.emplace(options.folder);
  }
  PatchPlan plan = patch::plan_diff(options.folder, diff, options.from);
  if (writes && !plan.changes.empty()) {
    (journal ? *journal : journal.emplace(options.folder)).apply(plan.changes);
  }
  plan.findings_once_applied = plan.findings;
  return plan;
}

}  // namespace

PatchPlan repair(const RepairOptions& options, bool writes, const Host& host) {
  if (!options.from.empty()) {
    return take_diff(options, writes);
  }
  PatchPlan plan = plan_for(options, host);
  if (writes) {
    apply_patch(plan);
  }
  return plan;
}

Findings with_pending_edits(const PatchPlan& plan) {
  const std::vector<patch::Rule> rules = patch::load_rules(plan.options.rule_folders);
  Findings findings = plan.findings;
  for (const patch::Edit& edit : plan.edits) {
    const auto rule = std::ranges::find(rules, edit.rule, &patch::Rule::id);
    findings.push_back({FindingId::from_data(edit.rule), Severity::Error,
                        rule == rules.end() ? "the diff changes this" : rule->summary, "",
                        "`gpubuild patch` repairs this", edit.file, edit.line});
  }
  return findings;
}

}  // namespace gpubuild
