#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "patch/editor.h"
#include "patch/rules.h"
#include "patch/tree.h"

namespace gpubuild::patch {

// One step of a rule at work on one file.
struct Job {
  const Step& step;
  const TreeFile& file;
  const Source& source;
  const Tree& tree;
  bool takes_possible = false;
  bool met_doubt = false;
  std::vector<Match> matches;  // of the step's `find` patterns
  Editor editor{source};
  std::vector<Match> reported;

  // Adds the step's includes and helpers for new text at the token.
  void support(int use) {
    for (const std::string& name : step.imports) {
      editor.need_import(name, use);
    }
    for (const std::string& text : step.helpers) {
      editor.need_helper(text, use);
    }
  }

  // The right side of the step's row of data for the key; empty if there is none.
  std::string_view data(std::string_view key) const {
    for (const auto& [left, right] : step.table) {
      if (left == key) {
        return right;
      }
    }
    return {};
  }

  // An edit that is not certain is made only if the compiler has asked for it, or the user.
  bool may_edit(bool is_certain) {
    met_doubt = met_doubt || !is_certain;
    return is_certain || takes_possible;
  }

  bool admits(const Match& match) {
    const auto holds = [&](MatchFilter filter) { return filter(source, match); };
    // No build runs other Python, so nothing would ever ask for its edits.
    const bool for_other_versions = source.branch_at(match.span.first).by_version &&
                                    (file.language != Language::Python || file.path.ends_with("setup.py"));
    return std::ranges::all_of(step.filters, holds) &&
           may_edit(!for_other_versions && std::ranges::all_of(step.evidence, holds));
  }

  // Gives the step's message for a place that cannot be rewritten safely. There, $name is the span's text.
  void report(Span span) { reported.push_back({span, span, {{"name", span}}}); }
};

}  // namespace gpubuild::patch
