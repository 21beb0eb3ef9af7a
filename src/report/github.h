#pragma once

#include <string>
#include <string_view>

#include "base/finding.h"

// Findings for GitHub. Their `file` must be relative to the repository.
namespace gpubuild {

// Workflow commands, worst first, since a step shows only ten of each level.
std::string github_annotations(Findings findings);
// Markdown for GITHUB_STEP_SUMMARY: the command's text report, as text.
std::string github_summary(std::string_view command, bool ok, std::string_view report);

}  // namespace gpubuild
