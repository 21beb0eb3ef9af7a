#include "report/ci.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/credentials.h"
#include "base/embedded.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/writing.h"
#include "report/findings.h"

namespace gpubuild {
namespace {

std::string escape_data(std::string_view text) {
  return replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A");
}

std::string escape_property(std::string_view text) {
  return replace_all(replace_all(escape_data(text), ":", "%3A"), ",", "%2C");
}

// Worst first, since a step shows only ten of each level.
std::string github_annotations(Findings findings) {
  constexpr std::size_t most = 50;  // of a whole job
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  findings.resize(std::min(findings.size(), most));
  std::string commands;
  for (const Finding& finding : findings) {
    Strings properties{"title=" + escape_property("gpubuild " + finding.id.str())};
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
  const std::string shown = without_credentials(report.substr(0, longest));
  // Nothing inside an indented block can end it.
  for (std::string_view line : lines_of(trim(shown))) {
    markdown += fmt::format("    {}\n", printable(line));
  }
  return markdown + (report.size() > longest ? "\nThe rest is in the step's log.\n\n" : "\n");
}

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

std::string without_color(std::string_view text) {
  std::string plain(before(text, "\x1b["));
  for (text = after(text, "\x1b["); !text.empty(); text = after(text, "\x1b[")) {
    plain += after(before(text, "\x1b["), "m");
  }
  return plain;
}

// Names occur in paths and sentences. A JSON key or a bare value that happens to be the same word, such as
// "root" or "linux", is part of the document's format and stays.
std::string hide_name(std::string_view text, std::string_view name, std::string_view replacement) {
  if (std::ranges::all_of(name, is_digit)) {
    return replace_all(text, "/" + std::string(name) + "/",
                       name.empty() ? "//" : "/" + std::string(replacement) + "/");
  }
  const std::string folded = to_lower(text);
  const std::string wanted = to_lower(name);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = folded.find(wanted, at)) != std::string::npos; at += name.size()) {
    const std::size_t end = at + name.size();
    const char previous = at > 0 ? text[at - 1] : ' ';
    const char next = end < text.size() ? text[end] : ' ';
    const bool in_word = is_letter(previous) || is_digit(previous) || is_letter(next) || is_digit(next);
    const std::string_view rest = text.substr(end, 40);
    const bool in_key =
        rest.substr(std::min(rest.size(), rest.find_first_not_of("_abcdefghijklmnopqrstuvwxyz")))
            .starts_with("\":");
    const bool is_bare_value = (previous == '"' && next == '"') || text.substr(0, at).ends_with("\": ");
    if (!in_word && !in_key && !is_bare_value) {
      result.append(text.substr(copied, at - copied)).append(replacement);
      copied = end;
    }
  }
  return result.append(text.substr(copied));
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
    if (!std::ranges::contains(ids, finding.id.str())) {
      ids.push_back(finding.id.str());
      run["tool"]["driver"]["rules"].emplace_back()["id"] = finding.id.str();
    }
    Json& result = run["results"].emplace_back();
    result["ruleId"] = finding.id.str();
    result["level"] = name_of(finding.severity);
    result["message"]["text"] = plain_message(without_credentials(full_text(finding)));
    Json& place = result["locations"].emplace_back()["physicalLocation"];
    place["artifactLocation"]["uri"] = uri_of(finding.file);
    place["region"]["startLine"] = std::max(finding.line, 1);
  }
  Json document;
  document["version"] = "2.1.0";
  document["runs"].push_back(std::move(run));
  return json_text(document);
}

std::string prefix_in_repository(const std::string& project) {
  std::string prefix;
  std::string folder = real_path(absolute_path(project));
  for (; kind_of(join_path(folder, ".git")) == FileKind::Missing; folder = parent_of(folder)) {
    if (parent_of(folder) == folder) {
      return "";
    }
    prefix.insert(0, file_name(folder) + "/");
  }
  return prefix;
}

Findings relative_to_repository(Findings findings, const std::string& project) {
  const std::string prefix = prefix_in_repository(project);
  for (Finding& finding : findings) {
    if (!finding.file.empty() && !is_absolute(finding.file)) {
      finding.file.insert(0, prefix);
    }
  }
  return findings;
}

void report_to_github(const GithubReport& report, const Variables& environment,
                      const std::function<std::string(std::string_view)>& shown) {
  if (environment.get("GITHUB_ACTIONS") != "true") {
    return;
  }
  // The runner reads stderr too, and stdout may be a document or a diff.
  print(Stream::Err, shown(github_annotations(
                         report.project.empty() ? report.findings
                                                : relative_to_repository(report.findings, report.project))));
  if (const std::string summary = environment.get("GITHUB_STEP_SUMMARY"); !summary.empty()) {
    append_file(summary, shown(github_summary(report.command, report.ok, without_color(report.text))));
  }
}

std::string redact(std::string_view text, const Variables& environment, std::string_view host) {
  std::string result(text);
  for (const char* home : {"HOME", "USERPROFILE"}) {
    result = hide_name(result, file_name(environment.get(home)), "USER");
  }
  for (const char* user : {"USER", "LOGNAME", "USERNAME"}) {
    result = hide_name(result, environment.get(user), "USER");
  }
  return hide_name(hide_name(result, host, "HOST"), before(host, "."), "HOST");
}

}  // namespace gpubuild
