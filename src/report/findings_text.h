#pragma once

#include <string>

#include "base/finding.h"
#include "report/style.h"

namespace gpubuild {

// One block for each finding, worst first, each after an empty line.
std::string findings_text(Findings findings, const Style& style);
// The message, evidence and fix, for a format that has one text for a finding.
std::string full_text(const Finding& finding);

}  // namespace gpubuild
