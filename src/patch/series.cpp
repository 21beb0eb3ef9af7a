#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/lists.h"
#include "patch/line_diff.h"
#include "patch/patch.h"
#include "patch/rules.h"

namespace gpubuild::patch {
namespace {

std::string wrapped(std::string_view paragraph) {
  constexpr std::size_t width = 72;
  std::string text;
  std::size_t column = 0;
  for (const std::string_view word : split(paragraph, " ")) {
    const bool breaks = column > 0 && column + 1 + word.size() > width;
    text.append(column == 0 ? 0 : 1, breaks ? '\n' : ' ').append(word);
    column = (breaks || column == 0 ? 0 : column + 1) + word.size();
  }
  return text + "\n";
}

// `git am` drops a line's CR unless it is encoded.
std::string mail(const Rule& rule, const std::string& diff, const std::string& author) {
  std::string body = fmt::format("{}\n{}---\n{}\n", wrapped(rule.summary), wrapped(rule.reason), diff);
  const bool encodes = body.contains('\r');
  if (encodes) {
    body = replace_all(replace_all(body, "=", "=3D"), "\r", "=0D");
  }
  return fmt::format(
      "From {:0>40} Mon Sep 17 00:00:00 2001\nFrom: {}\nSubject: [PATCH] Repair "
      "{}\nContent-Transfer-Encoding: {}\n\n{}",
      0, author, rule.id, encodes ? "quoted-printable" : "8bit", body);
}

}  // namespace

// One rule's edits may lie within another's, so each mail is what one more rule adds to those before it.
std::string export_series(const PatchPlan& plan, const std::string& prefix, const std::string& author) {
  PatchOptions so_far = plan.options;
  so_far.only.clear();
  std::map<std::string, std::string> texts;
  std::string series;
  for (const Rule& rule : load_rules(plan.options.rule_folders)) {
    if (!std::ranges::contains(plan.edits, rule.id, &Edit::rule)) {
      continue;
    }
    so_far.only.push_back(rule.id);
    std::string diff;
    for (const FileChange& change : plan_patch(plan.project, plan.target, so_far).changes) {
      std::string& text = texts.try_emplace(change.path, *change.before).first->second;
      if (text != *change.after) {
        diff += unified_diff({prefix + change.path, text, change.after});
        text = *change.after;
      }
    }
    series += diff.empty() ? "" : mail(rule, diff, author);
  }
  return series;
}

}  // namespace gpubuild::patch
