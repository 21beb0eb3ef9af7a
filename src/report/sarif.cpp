#include "report/sarif.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/release.h"
#include "base/text.h"
#include "report/findings_text.h"

namespace gpubuild {
namespace {

std::string uri_of(std::string_view path) {
  std::string uri;
  for (char c : path) {
    const bool unreserved = is_word_char(c) || std::string_view("/.-~").contains(c);
    uri += unreserved ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

// SARIF reads brackets as a link and braces as a placeholder.
std::string plain_message(std::string text) {
  for (const auto& [special, escaped] :
       {std::pair{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}}) {
    text = replace_all(text, special, escaped);
  }
  return text;
}

}  // namespace

std::string sarif_document(const Findings& findings) {
  Strings ids;
  Json run;
  run["tool"]["driver"] = {{"name", "gpubuild"}, {"version", release_version()}, {"rules", Json::array()}};
  run["results"] = Json::array();
  for (const Finding& finding : findings) {
    if (finding.file.empty()) {
      continue;
    }
    if (!std::ranges::contains(ids, finding.id)) {
      ids.push_back(finding.id);
      run["tool"]["driver"]["rules"].emplace_back()["id"] = finding.id;
    }
    Json& result = run["results"].emplace_back();
    result["ruleId"] = finding.id;
    result["level"] = name_of(finding.severity);
    result["message"]["text"] = plain_message(full_text(finding));
    Json& place = result["locations"].emplace_back()["physicalLocation"];
    place["artifactLocation"]["uri"] = uri_of(finding.file);
    place["region"]["startLine"] = std::max(finding.line, 1);
  }
  Json document;
  document["version"] = "2.1.0";
  document["runs"].push_back(std::move(run));
  return json_text(document);
}

}  // namespace gpubuild
