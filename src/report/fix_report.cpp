#include "report/fix_report.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/quoting.h"
#include "platform/console.h"
#include "report/documents.h"
#include "report/findings_text.h"

namespace gpubuild {

std::string plan_text(const Plan& plan, Os os, const Style& style) {
  std::string text = style.bold("Plan") + "\n";
  int number = 0;
  for (const Action& action : plan.actions) {
    text += fmt::format("{:>2}. {}\n    {}\n", ++number, printable(action.goal),
                        style.dim(command_line(action.command, os)));
  }
  return plan.left.empty() ? text
                           : text + "\n" + style.bold("Left for you") + findings_text(plan.left, style);
}

std::string fix_document(bool ok, const std::vector<Action>& actions, const Steps& steps,
                         const Findings& findings) {
  Json document = Json::parse(steps_document(ok, steps, findings));
  document["plan"] = Json::array();
  for (const Action& action : actions) {
    document["plan"].push_back({{"name", action.name}, {"goal", action.goal}, {"command", action.command}});
  }
  return json_text(document);
}

}  // namespace gpubuild
