#pragma once

#include <string>
#include <string_view>

#include "base/finding.h"
#include "cli/command.h"

namespace gpubuild {

// The findings, with their files relative to the git repository around the project.
Findings relative_to_repository(Findings findings, const std::string& project);

// In GitHub Actions, shows the findings as annotations and the report as the step's summary. Elsewhere,
// nothing.
void report_to_github(std::string_view command, const Outcome& outcome, const Context& context);

}  // namespace gpubuild
