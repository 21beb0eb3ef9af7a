#pragma once

#include <string>

#include "model/finding.h"
#include "report/layout.h"

namespace gpubuild {

// One block for each finding, worst first, each after an empty line.
std::string findings_text(Findings findings, const Style& style);
// The message, evidence and fix, for a format that has one text for a finding.
std::string full_text(const Finding& finding);

// For exit 2, from any command.
std::string failure_document(std::string_view message);

}  // namespace gpubuild
