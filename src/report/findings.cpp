#include "report/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "platform/console.h"
#include "report/json.h"

namespace gpubuild {
namespace {

std::string severity_label(Severity severity, const Style& style) {
  switch (severity) {
    case Severity::Error: return style.bad("error");
    case Severity::Warning: return style.caution("warning");
    case Severity::Note: break;
  }
  return style.bold("note");
}

std::string detail(std::string_view label, std::string_view text, const Style& style) {
  std::string block;
  for (std::string_view line : lines_of(trim(text))) {
    block += fmt::format("  {} {}\n", style.dim(fmt::format("{:<4}", block.empty() ? label : "")),
                         printable(line));
  }
  return block;
}

}  // namespace

std::string full_text(const Finding& finding) {
  return finding.message + (finding.evidence.empty() ? "" : "\n" + finding.evidence) +
         (finding.fix.empty() ? "" : "\nFix: " + finding.fix);
}

std::string findings_text(Findings findings, const Style& style) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  std::string text;
  for (const Finding& finding : findings) {
    const std::string line = finding.line > 0 ? fmt::format(":{}", finding.line) : "";
    text += fmt::format("\n{}: {} {}\n", severity_label(finding.severity, style), printable(finding.message),
                        style.dim("[" + finding.id.str() + "]"));
    text += detail("at:", finding.file + line, style);
    text += detail("why:", finding.evidence, style);
    text += detail("fix:", finding.fix, style);
  }
  return text;
}

Json findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json& entry = list.emplace_back();
    entry["id"] = finding.id.str();
    entry["severity"] = name_of(finding.severity);
    entry["message"] = finding.message;
    entry["evidence"] = finding.evidence;
    entry["fix"] = finding.fix;
    entry["file"] = finding.file.empty() ? Json() : Json(finding.file);
    entry["line"] = finding.line > 0 ? Json(finding.line) : Json();
  }
  return list;
}

std::string failure_document(std::string_view message) {
  Json document = new_document(false);
  document["error"] = message;
  document["findings"] = findings_json({{.id = "command-failed", .message = std::string(message)}});
  return json_text(document);
}

}  // namespace gpubuild
