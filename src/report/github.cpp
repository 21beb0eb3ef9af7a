#include "report/github.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "platform/console.h"
#include "report/findings_text.h"

namespace gpubuild {
namespace {

std::string escape_data(std::string_view text) {
  return replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A");
}

std::string escape_property(std::string_view text) {
  return replace_all(replace_all(escape_data(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string github_annotations(Findings findings) {
  constexpr std::size_t most = 50;  // of a whole job
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  findings.resize(std::min(findings.size(), most));
  std::string commands;
  for (const Finding& finding : findings) {
    Strings properties{"title=" + escape_property("gpubuild " + finding.id)};
    if (!finding.file.empty()) {
      properties.push_back("file=" + escape_property(finding.file));
    }
    if (finding.line > 0) {
      properties.push_back(fmt::format("line={}", finding.line));
    }
    commands += fmt::format("::{} {}::{}\n",
                            finding.severity == Severity::Note ? "notice" : name_of(finding.severity),
                            join(properties, ","), escape_data(full_text(finding)));
  }
  return commands;
}

std::string github_summary(std::string_view command, bool ok, std::string_view report) {
  constexpr std::size_t longest = 200000;  // GitHub drops a step's whole summary above 1 MiB
  std::string markdown = fmt::format("### gpubuild {}: {}\n\n", command, ok ? "passed" : "failed");
  // Nothing inside an indented block can end it.
  for (std::string_view line : lines_of(trim(report.substr(0, longest)))) {
    markdown += fmt::format("    {}\n", printable(line));
  }
  return markdown + (report.size() > longest ? "\nThe rest is in the step's log.\n\n" : "\n");
}

}  // namespace gpubuild
