#include "fix/fix.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "detect/search.h"
#include "platform/file_lock.h"
#include "platform/files.h"
#include "platform/input.h"
#include "platform/log.h"
#include "platform/process.h"
#include "platform/writing.h"

namespace gpubuild::fix {
namespace {

constexpr std::chrono::minutes longest_silence{60};  // conda says nothing while it downloads
constexpr std::size_t output_kept = 1500;

// Why the command failed; empty if it did not.
std::string execute(const Action& action, const Variables& environment) {
  std::string tail;
  // Not in the project, where a folder named pip would be run instead of pip.
  const TempFolder elsewhere;
  Command command = command_from(action.command, environment);
  command.folder = elsewhere.path();
  command.silence_limit = longest_silence;
  command.environment.set("GIT_TERMINAL_PROMPT", "0");
  command.on_output = [&](std::string_view output) {
    log::detail(trim(output));
    tail += output;
    // Not within a word: what is left of an address would not show where its password is.
    if (tail.size() > output_kept) {
      tail.erase(0, tail.find_first_of(" \n", tail.size() - output_kept));
    }
  };
  const ProcessResult result = run_process(command);
  return result.ok() ? ""
                     : fmt::format("{} {}\n{}{}", file_name(command.program), result.describe_end(),
                                   as_utf8(tail), result.output);
}

std::string install(const Action& action, const Variables& environment) {
  const std::string& folder = action.new_toolchain;
  make_folders(parent_of(folder));
  const FileLock one_at_a_time(join_path(parent_of(folder), ".lock"));
  if (is_file(join_path(folder, complete_marker))) {
    return "";
  }
  // conda would replace it.
  if (kind_of(folder) != FileKind::Missing) {
    return folder + " has appeared since the plan was made";
  }
  std::string problem = execute(action, environment);
  if (problem.empty()) {
    write_file(join_path(folder, complete_marker), command_line(action.command, environment.os()) + "\n");
  }
  return problem;
}

// Adds a finding if it fails.
Step carry_out(const Action& action, const Variables& environment, Findings& findings) {
  log::progress(action.goal + " ...");
  const std::string problem =
      action.new_toolchain.empty() ? execute(action, environment) : install(action, environment);
  if (!problem.empty()) {
    findings.push_back({"install-failed", Severity::Error, "this step failed: " + action.goal, problem,
                        "run `gpubuild fix` again once that is put right; nothing half-installed is used"});
  }
  return {action.name, passed_if(problem.empty()), action.goal};
}

void decline(const Plan& plan, bool was_asked, Report& report) {
  for (const Action& action : plan.actions) {
    report.steps.push_back({action.name});
  }
  report.steps.push_back({"doctor"});
  report.findings.push_back({"fix-declined", Severity::Error, "the plan was not run",
                             was_asked ? "the answer was not yes" : "there is no terminal to ask at",
                             "pass --yes to run it"});
  append(report.findings, plan.left);
  report.declined = plan;
  report.was_asked = was_asked;
}

void end_with_doctor(const Plan& plan, const ExamineOptions& options, const Host& host, Report& report) {
  Diagnosis& diagnosis = report.diagnosis = examine(report.selection, options, host);
  report.steps.push_back(toolchain_step("doctor", diagnosis));
  append(diagnosis.findings, report.findings);
  if (has_finding(plan.left, "installer-missing")) {
    diagnosis.findings.push_back(plan.left.back());
  }
  report.findings = diagnosis.findings;
}

}  // namespace

Report run(const Options& options, const std::function<Answer(const Plan&)>& ask, const Host& host) {
  // Submodules may have submodules, which only show once they are fetched.
  constexpr int most_rounds = 8;
  Report report;
  for (int round = 0;; ++round) {
    const Selection& selection = report.selection = select_toolchain(options.choice, options.folder, host);
    Plan plan = make_plan(selection.inventory, selection.project, selection.pins, host.environment);
    std::erase_if(plan.actions, [&](const Action& action) {
      return std::ranges::contains(report.actions, action.goal, &Action::goal);
    });
    if (plan.actions.empty() || round == most_rounds) {
      end_with_doctor(plan, options.examine, host, report);
      return report;
    }
    append(report.actions, plan.actions);
    if (const Answer answer = ask(plan); answer != Answer::Yes) {
      decline(plan, answer == Answer::No, report);
      return report;
    }
    for (const Action& action : plan.actions) {
      report.steps.push_back(carry_out(action, host.environment, report.findings));
    }
  }
}

}  // namespace gpubuild::fix
