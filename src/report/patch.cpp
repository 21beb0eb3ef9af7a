#include <fmt/format.h>

#include <map>
#include <set>

#include "platform/console.h"
#include "report/commands.h"
#include "report/findings.h"
#include "report/json.h"

namespace gpubuild {

std::string edits_text(const std::vector<patch::Edit>& edits, bool every_place, const Style& style) {
  std::map<std::string, std::vector<const patch::Edit*>> by_rule;
  std::size_t width = 0;
  for (const patch::Edit& edit : edits) {
    by_rule[edit.rule].push_back(&edit);
    width = std::max(width, edit.rule.size());
  }
  std::string text;
  for (const auto& [rule, places] : by_rule) {
    std::set<std::string_view> files;
    std::string list;
    for (const patch::Edit* edit : places) {
      files.insert(edit->file);
      list += every_place ? fmt::format("    {}:{}\n", printable(edit->file), edit->line) : "";
    }
    text += fmt::format("  {}  {} in {}\n{}", style.bold(fmt::format("{:{}}", rule, width)),
                        count_of(places.size(), "edit"),
                        files.size() == 1 ? printable(*files.begin()) : count_of(files.size(), "file"), list);
  }
  return text;
}

std::string possible_text(const std::vector<patch::Edit>& edits, bool every_place, const Style& style) {
  return edits.empty()
             ? ""
             : "\nPossibly needed; `build` makes these if the compiler asks, and --possible now:\n" +
                   edits_text(edits, every_place, style);
}

std::string patch_headline(const patch::PatchPlan& plan, const std::string& from, bool writes) {
  const std::string cause = from.empty() ? "for " + patch::describe(plan.target) : "from " + from;
  if (!plan.edits.empty()) {
    return fmt::format("{} {} {}:\n", writes ? "Made" : "Would make", describe(plan), cause);
  }
  if (from.empty()) {
    const bool skipped_some = has_finding(plan.findings, "source-file-skipped");
    return fmt::format("Nothing to patch {}{}.\n", cause,
                       skipped_some ? ", apart from what was skipped" : "");
  }
  return has_errors(plan.findings) ? "No file was changed.\n" : from + " is already applied.\n";
}

std::string revert_text(const patch::Reverted& reverted, const Style& style) {
  if (reverted.files.empty() && reverted.findings.empty()) {
    return "Nothing to revert.\n";
  }
  return fmt::format("Restored {}.\n", count_of(reverted.files.size(), "file")) +
         findings_text(reverted.findings, style);
}

std::string rules_text(const std::vector<patch::Rule>& rules, const Style& style) {
  std::string text;
  for (const patch::Rule& rule : rules) {
    text += fmt::format("{} {}\n  {}\n", style.bold(rule.id),
                        style.dim(fmt::format("({}{})", rule.gate.str(), rule.opt_in ? ", opt-in" : "")),
                        printable(rule.summary));
  }
  return text;
}

std::string patch_document(bool ok, const patch::PatchPlan& plan, const Findings& findings,
                           std::string_view diff) {
  Json document = new_document(ok);
  for (const auto& [name, edits] : {std::pair("edits", &plan.edits), std::pair("possible", &plan.possible)}) {
    document[name] = Json::array();
    for (const patch::Edit& edit : *edits) {
      document[name].push_back({{"file", edit.file}, {"line", edit.line}, {"rule", edit.rule}});
    }
  }
  document["findings"] = findings_json(findings);
  if (!diff.empty()) {
    document["diff"] = diff;
  }
  return json_text(document);
}

std::string revert_document(const patch::Reverted& reverted) {
  Json document = new_document(!has_errors(reverted.findings));
  document["edits"] = Json::array();
  document["reverted"] = reverted.files;
  document["findings"] = findings_json(reverted.findings);
  return json_text(document);
}

std::string rules_document(const std::vector<patch::Rule>& rules) {
  Json document = new_document(true);
  for (const patch::Rule& rule : rules) {
    Json examples = Json::array();
    for (const patch::Example& example : rule.examples) {
      Json files = Json::array();
      for (const patch::Example::File& file : example.files) {
        files.push_back({{"name", file.name}, {"before", file.before}, {"after", file.after}});
      }
      examples.push_back({{"title", example.title}, {"settings", example.settings}, {"files", files}});
    }
    document["rules"].push_back({{"id", rule.id},
                                 {"summary", rule.summary},
                                 {"reason", rule.reason},
                                 {"when", rule.gate.str()},
                                 {"opt_in", rule.opt_in},
                                 {"examples", examples}});
  }
  return json_text(document);
}

}  // namespace gpubuild
