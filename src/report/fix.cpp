#include <fmt/format.h>

#include "base/quoting.h"
#include "platform/console.h"
#include "report/commands.h"
#include "report/findings.h"
#include "report/json.h"

namespace gpubuild {

std::string plan_text(const fix::Plan& plan, Os os, const Style& style) {
  std::string text = style.bold("Plan") + "\n";
  int number = 0;
  for (const fix::Action& action : plan.actions) {
    text += fmt::format("{:>2}. {}\n    {}\n", ++number, printable(action.goal),
                        style.dim(command_line(action.command, os)));
  }
  return plan.left.empty() ? text
                           : text + "\n" + style.bold("Left for you") + findings_text(plan.left, style);
}

std::string fix_text(const fix::Report& report, bool verbose, const Style& style) {
  const Selection& selection = report.selection;
  if (report.declined) {
    const Findings own(report.findings.begin(), report.findings.end() - std::ssize(report.declined->left));
    return (report.was_asked ? "" : plan_text(*report.declined, selection.inventory.os, style)) +
           findings_text(own, style);
  }
  const std::vector<Step> installs(report.steps.begin(), report.steps.end() - 1);
  return (installs.empty() ? "There is nothing for `fix` to install.\n" : steps_text(installs, style)) +
         "\n" + doctor_text(report.diagnosis, selection.inventory, selection.project, verbose, style);
}

std::string fix_document(const fix::Report& report) {
  Json document = steps_json(report);
  document["plan"] = Json::array();
  for (const fix::Action& action : report.actions) {
    document["plan"].push_back({{"name", action.name}, {"goal", action.goal}, {"command", action.command}});
  }
  return json_text(document);
}

}  // namespace gpubuild
