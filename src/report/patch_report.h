#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "patch/patch.h"
#include "patch/rules.h"
#include "report/style.h"

// What `patch` prints.
namespace gpubuild {

// A line for each rule that has edits, or with `every_place` a line for each edit too.
std::string edits_text(const std::vector<Edit>& edits, bool every_place, const Style& style);
std::string rules_text(const std::vector<Rule>& rules, const Style& style);

// `diff` is left out when empty.
std::string patch_document(bool ok, const std::vector<Edit>& edits, const Findings& findings,
                           std::string_view diff);
std::string revert_document(const Reverted& reverted);
std::string rules_document(const std::vector<Rule>& rules);

}  // namespace gpubuild
