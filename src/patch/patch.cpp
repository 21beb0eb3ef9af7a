#include "patch/patch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "patch/rewrite.h"
#include "platform/files.h"
#include "platform/host.h"

namespace gpubuild::patch {
namespace {

void check_ids(const Strings& ids, const std::vector<Rule>& rules) {
  Strings known;
  for (const Rule& rule : rules) {
    known.push_back(rule.id);
  }
  for (const std::string& id : ids) {
    if (!std::ranges::contains(known, id)) {
      const std::optional<std::string> meant = nearest(id, known);
      throw Error(fmt::format("there is no rule '{}'; {}", id,
                              meant ? "did you mean '" + *meant + "'?" : "gpubuild patch --list shows them"));
    }
  }
}

// Only the steps that this target needs.
std::vector<Rule> chosen_rules(const Profile& profile, const PatchTarget& target,
                               const PatchOptions& options) {
  std::vector<Rule> rules = load_rules(options.rule_folders);
  for (const Strings* ids : {&options.only, &options.skip, &profile.rules, &profile.skip_rules}) {
    check_ids(*ids, rules);
  }
  std::erase_if(rules, [&](const Rule& rule) {
    const bool by_profile = (!rule.opt_in || std::ranges::contains(profile.rules, rule.id)) &&
                            !std::ranges::contains(profile.skip_rules, rule.id);
    const bool wanted = options.only.empty() ? by_profile : std::ranges::contains(options.only, rule.id);
    return !wanted || std::ranges::contains(options.skip, rule.id) || !rule.gate.admits(target);
  });
  for (Rule& rule : rules) {
    std::erase_if(rule.steps, [&](const Step& step) { return !step.gate.admits(target); });
  }
  return rules;
}

Keywords index_keywords(std::vector<Rule>& rules) {
  Keywords keywords;
  const auto index = [&](Search& search) {
    search.requirement = keywords.require(search.pattern.required_tokens());
  };
  for (Rule& rule : rules) {
    for (Step& step : rule.steps) {
      std::ranges::for_each(step.searches, index);
      std::ranges::for_each(step.conditions, index, &Condition::search);
      if (!step.words.empty()) {
        step.requirement = keywords.require({{step.words, true}});
      }
    }
  }
  return keywords;
}

FileResult rewritten_bytes(const TreeFile& file, const Tree& tree, const std::vector<Rule>& rules,
                           const PatchOptions& options) {
  FileResult result = rewrite_file(file, tree, rules, options);
  if (result.change) {
    for (std::optional<std::string>* text : {&result.change->before, &result.change->after}) {
      *text = with_halves_restored(std::move(*text).value_or(""), file.encoding);
    }
  }
  return result;
}

// The file's edits if they can be made safely, and else the finding that says why not.
FileResult plan_file(const TreeFile& file, const Tree& tree, const std::vector<Rule>& rules,
                     const PatchOptions& options) {
  const auto only = [](const Finding& finding) {
    return FileResult{.findings = {finding}, .findings_once_applied = {finding}};
  };
  const auto new_text = [](const FileResult& result) { return result.change.and_then(&FileChange::after); };
  FileResult result = rewritten_bytes(file, tree, rules, options);
  for (const TreeFile& other : file.in_other_encodings) {
    if (new_text(rewritten_bytes(other, tree, rules, options)) != new_text(result)) {
      return only(skipped_file(file.path,
                               "it may be Shift-JIS, GBK or Big5, in which a backslash can be half of a "
                               "character, and its edits depend on that",
                               "save it as UTF-8"));
    }
  }
  if (file.obstacle.empty()) {
    return result;
  }
  result.possible.clear();
  return result.change ? only(skipped_file(file.path, file.obstacle, file.remedy)) : result;
}

}  // namespace

PatchTarget target_of(const Toolchain& toolchain, const Inventory& inventory) {
  PatchTarget target{.os = toolchain.os, .cuda = toolchain.cuda.version};
  if (toolchain.torch) {
    target.torch = toolchain.torch->number();
  }
  if (toolchain.python) {
    target.python = toolchain.python->version;
    if (toolchain.python->packages.contains("numpy")) {
      target.numpy = toolchain.python->packages.at("numpy");
    }
  }
  if (const Tool* cmake = inventory.tool("cmake")) {
    target.cmake = cmake->version;
  }
  if (const std::optional<int> library = toolchain.cxx_compiler().libstdcxx) {
    target.gcc = {*library};
  }
  return target;
}

std::string describe(const PatchTarget& target) {
  return fmt::format("{}{}{}", name_of(target.os),
                     target.cuda.empty() ? "" : ", CUDA " + target.cuda.first(2).str(),
                     target.torch.empty() ? "" : ", PyTorch " + target.torch.first(2).str());
}

std::string describe(const PatchPlan& plan) {
  return fmt::format("{} in {}", count_of(plan.edits.size(), "edit"), count_of(plan.changes.size(), "file"));
}

PatchPlan plan_patch(const Project& project, const PatchTarget& target, const PatchOptions& options) {
  if (!is_folder(project.folder)) {
    throw Error(fmt::format("{} is not a folder", project.folder));
  }
  std::vector<Rule> rules = chosen_rules(project.profile, target, options);
  const Keywords keywords = index_keywords(rules);
  const Tree tree(real_path(project.folder), options.exclude, target, keywords);

  std::vector<FileResult> results(tree.files().size());
  parallel_for(results.size(), usable_cores(), [&](std::size_t index) {
    results[index] = plan_file(tree.files()[index], tree, rules, options);
  });

  PatchPlan plan{.findings = tree.findings(),
                 .findings_once_applied = tree.findings(),
                 .project = project,
                 .target = target,
                 .options = options};
  if (Journal::is_unfinished(project.folder)) {
    plan.findings.push_back(
        {.id = "patch-unfinished",
         .severity = Severity::Warning,
         .message = "an earlier patch was cut short, or is still running, so the files may be half changed",
         .fix = "run gpubuild patch again to finish it, or with --revert to undo it"});
  }
  for (FileResult& result : results) {
    append(plan.edits, result.edits);
    append(plan.possible, result.possible);
    append(plan.findings, result.findings);
    append(plan.findings_once_applied, result.findings_once_applied);
    if (result.change) {
      plan.changes.push_back(std::move(*result.change));
    }
  }
  return plan;
}

void apply_patch(const PatchPlan& plan) {
  const bool unfinished = Journal::is_unfinished(plan.project.folder);
  if (plan.changes.empty() && !unfinished) {
    Journal::keep_safe(plan.project.folder);
    return;
  }
  // A plan made while files were half changed lacks what the journal now undoes.
  const bool saw_half = has_finding(plan.findings, "patch-unfinished");
  const Journal journal(plan.project.folder);
  if (!unfinished && !saw_half && journal.fits(plan.changes)) {
    journal.apply(plan.changes);
  } else {
    journal.apply(plan_patch(plan.project, plan.target, plan.options).changes);
  }
}

}  // namespace gpubuild::patch
