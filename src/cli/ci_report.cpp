#include "cli/ci_report.h"

#include "base/path.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/writing.h"
#include "report/findings_text.h"
#include "report/github.h"
#include "report/redaction.h"

namespace gpubuild {
namespace {

std::string without_color(std::string_view text) {
  std::string plain(before(text, "\x1b["));
  for (text = after(text, "\x1b["); !text.empty(); text = after(text, "\x1b[")) {
    plain += after(before(text, "\x1b["), "m");
  }
  return plain;
}

}  // namespace

Findings relative_to_repository(Findings findings, const std::string& project) {
  std::string prefix;
  std::string folder = real_path(absolute_path(project));
  for (; kind_of(join_path(folder, ".git")) == FileKind::Missing; folder = parent_of(folder)) {
    if (parent_of(folder) == folder) {
      return findings;
    }
    prefix.insert(0, file_name(folder) + "/");
  }
  for (Finding& finding : findings) {
    if (!finding.file.empty() && !is_absolute(finding.file)) {
      finding.file.insert(0, prefix);
    }
  }
  return findings;
}

void report_to_github(std::string_view command, const Outcome& outcome, const Context& context) {
  if (!outcome.findings || context.environment.get("GITHUB_ACTIONS") != "true") {
    return;
  }
  const auto shown = [&](const std::string& text) {
    return context.redact ? redact(text, context.environment, host_name()) : text;
  };
  const Findings& findings = *outcome.findings;
  // The runner reads stderr too, and stdout may be a document or a diff.
  print(Stream::Err,
        shown(github_annotations(
            outcome.project.empty() ? findings : relative_to_repository(findings, outcome.project))));
  if (const std::string summary = context.environment.get("GITHUB_STEP_SUMMARY"); !summary.empty()) {
    const std::string report = context.json ? findings_text(findings, {}) : without_color(outcome.output);
    append_file(summary, shown(github_summary(command, outcome.exit_code == exit_ok, report)));
  }
}

}  // namespace gpubuild
