#include "report/documents.h"

#include "report/json.h"

namespace gpubuild {

Json new_document(bool ok) {
  return {{"schema", 1}, {"ok", ok}};
}

Json findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json& entry = list.emplace_back();
    entry["id"] = finding.id;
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
