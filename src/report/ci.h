#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/variables.h"
#include "model/finding.h"

// Findings for GitHub.
namespace gpubuild {

// SARIF 2.1.0 for the findings that have a file, which must be relative to the repository.
std::string sarif_document(const Findings& findings);

// The findings, with their files relative to the git repository around the project.
Findings relative_to_repository(Findings findings, const std::string& project);
// From the root of the git repository to the project, with a final '/'; empty outside one.
std::string prefix_in_repository(const std::string& project);

struct GithubReport {
  std::string command;
  bool ok = false;
  std::string text;
  Findings findings;
  std::string project;  // what their files are relative to
};

// In GitHub Actions, shows the findings as annotations and the text as the step's summary. Elsewhere,
// nothing.
void report_to_github(const GithubReport& report, const Variables& environment,
                      const std::function<std::string(std::string_view)>& shown);

// Replaces this user's and this machine's names wherever they stand in a report.
std::string redact(std::string_view text, const Variables& environment, std::string_view host);

}  // namespace gpubuild
