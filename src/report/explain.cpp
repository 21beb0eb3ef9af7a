#include <fmt/format.h>

#include <ranges>

#include "platform/console.h"
#include "report/commands.h"
#include "report/findings.h"
#include "report/json.h"

namespace gpubuild {

std::string explanation_text(const Explanation& explanation, const Style& style) {
  const Findings& findings = explanation.findings;
  const std::string first_error = "  " + replace_all(printable(explanation.first_error), "\n", "\n  ") + "\n";
  if (findings.empty()) {
    return explanation.first_error.empty() ? "No known cause, and no error in this log.\n"
                                           : "No known cause. The first error is:\n" + first_error +
                                                 "Next: correct that error, and build again.\n";
  }
  std::string text = findings_text({findings.front()}, style).substr(1);
  if (findings.size() > 1) {
    text += "\nLater in the log:\n" + findings_text(Findings(findings.begin() + 1, findings.end()), style);
  }
  if (explanation.error_comes_first) {
    text += "\nThe first error comes earlier, and may have a cause of its own:\n" + first_error;
  }
  return text;
}

std::string ids_text() {
  std::string text;
  for (const std::string_view id : FindingId::known) {
    text += fmt::format("{:<31} {}\n", id, known_cause(FindingId::from_data(id)).means);
  }
  return text;
}

std::string explanation_document(const Explanation& explanation) {
  Json document = new_document(true);
  document["findings"] = findings_json(explanation.findings);
  for (const auto [i, finding] : std::views::enumerate(explanation.findings)) {
    const std::string fault = known_cause(finding.id).fault;
    document["findings"][i]["fault"] = fault.empty() ? Json() : Json(fault);
  }
  document["first_error"] = explanation.first_error.empty() ? Json() : Json(explanation.first_error);
  return json_text(document);
}

}  // namespace gpubuild
