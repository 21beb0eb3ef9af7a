#include <fmt/format.h>

#include "base/error.h"
#include "cli/commands.h"
#include "diagnose/log_reader.h"
#include "platform/files.h"
#include "platform/input.h"
#include "report/explain_report.h"

namespace gpubuild {
namespace {

struct ExplainOptions {
  std::string subject;
  bool list = false;
};

Finding note_about(const KnownCause& cause) {
  Finding finding = finding_about(cause);
  finding.severity = Severity::Note;
  return finding;
}

Outcome list_ids(const Context& context) {
  Explanation all;
  std::string text;
  for (const std::string& id : known_ids()) {
    const KnownCause cause = known_cause(id).value();
    all.findings.push_back(note_about(cause));
    text += fmt::format("{:<31} {}\n", id, cause.means);
  }
  return {.output = context.json ? explanation_document(all) : text};
}

Explanation explanation_of(const std::string& subject) {
  if (subject != "-" && !is_file(subject)) {
    if (const std::optional<KnownCause> cause = known_cause(to_lower(subject))) {
      return {.findings = {note_about(*cause)}};
    }
    if (kind_of(subject) == FileKind::Missing) {
      const std::optional<std::string> meant = nearest(subject, known_ids());
      throw Error(fmt::format("{} is neither a file nor an id; {}", subject,
                              meant ? "did you mean " + *meant + "?" : "--list shows the ids"));
    }
  }
  LogReader reader;
  read_in_pieces(subject, [&](std::string_view piece) { reader.feed(piece); });
  return explain_log(reader.finish());
}

Outcome explain(const ExplainOptions& options, const Context& context) {
  if (options.list) {
    return list_ids(context);
  }
  if (options.subject.empty() && input_is_terminal()) {
    throw Error("name a log, an id, or - for standard input");
  }
  const Explanation explanation = explanation_of(options.subject.empty() ? "-" : options.subject);
  return {.output = context.json ? explanation_document(explanation)
                                 : explanation_text(explanation, context.style)};
}

}  // namespace

CommandSpec explain_command() {
  const auto options = std::make_shared<ExplainOptions>();
  return {
      .name = "explain",
      .summary = "Find a failed build's root cause in its log, or say what an id means",
      .examples = {"gpubuild explain build.log", "pip install . 2>&1 | gpubuild explain -",
                   "gpubuild explain gcc-too-new"},
      .flags = {{"LOG", "", "A log, - for standard input, or the id of a finding or rule", &options->subject},
                {"--list", "", "List every id", &options->list}},
      .run = [options](const Context& context) { return explain(*options, context); }};
}

}  // namespace gpubuild
