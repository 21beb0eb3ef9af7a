#include "base/lists.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/examination.h"
#include "cli/pins.h"
#include "platform/console.h"
#include "platform/input.h"
#include "report/doctor_text.h"
#include "report/findings_text.h"
#include "report/fix_report.h"

namespace gpubuild {
namespace {

// Submodules may have submodules, which only show once they are fetched.
constexpr int most_rounds = 8;

struct FixOptions {
  std::string project;
  bool yes = false;
  ChoiceOptions choice;
  ExamineOptions examine;
};

bool user_agrees() {
  print(Stream::Err, "\nRun this plan? [y/N] ");
  const std::string answer = to_lower(trim(read_input_line()));
  return answer == "y" || answer == "yes";
}

class Fix {
 public:
  Fix(const FixOptions& options, const Context& context) : options_(options), context_(context) {}

  Outcome run() {
    for (int round = 0;; ++round) {
      const Selection selection = select_toolchain(options_.choice, options_.project, context_);
      Plan plan =
          make_plan(selection.inventory, selection.needs, pins_from(options_.choice), context_.environment);
      std::erase_if(plan.actions, [&](const Action& action) {
        return std::ranges::contains(actions_, action.goal, &Action::goal);
      });
      if (plan.actions.empty() || round == most_rounds) {
        return end_with_doctor(selection, plan);
      }
      append(actions_, plan.actions);
      const bool can_ask = !options_.yes && input_is_terminal();
      if (options_.yes || can_ask) {
        log::error(trim(plan_text(plan, selection.inventory.os, {})));
      }
      if (!options_.yes && !(can_ask && user_agrees())) {
        return declined(plan, can_ask);
      }
      for (const Action& action : plan.actions) {
        steps_.push_back(carry_out(action, context_.environment, findings_));
      }
    }
  }

 private:
  Outcome declined(const Plan& plan, bool was_asked) {
    for (const Action& action : plan.actions) {
      steps_.push_back({.name = action.name});
    }
    steps_.push_back({.name = "doctor"});
    findings_.push_back({"fix-declined", Severity::Error, "the plan was not run",
                         was_asked ? "the answer was not yes" : "there is no terminal to ask at",
                         "pass --yes to run it"});
    const std::string text = (was_asked ? "" : plan_text(plan, context_.environment.os(), context_.style)) +
                             findings_text(findings_, context_.style);
    append(findings_, plan.left);
    return {exit_problem, context_.json ? fix_document(false, actions_, steps_, findings_) : text};
  }

  Outcome end_with_doctor(const Selection& selection, const Plan& plan) {
    Diagnosis diagnosis = examine(selection, options_.examine, context_);
    const std::string done =
        steps_.empty() ? "There is nothing for `fix` to install.\n" : steps_text(steps_, context_.style);
    steps_.push_back(toolchain_step("doctor", diagnosis));
    append(diagnosis.findings, findings_);
    if (!plan.left.empty() && plan.left.back().id == "installer-missing") {
      diagnosis.findings.push_back(plan.left.back());
    }
    const bool ok = !has_errors(diagnosis.findings);
    return {ok ? exit_ok : exit_problem,
            context_.json ? fix_document(ok, actions_, steps_, diagnosis.findings)
                          : done + "\n" +
                                doctor_text(diagnosis, selection.inventory, selection.needs, context_.verbose,
                                            context_.style)};
  }

  const FixOptions& options_;
  const Context& context_;
  std::vector<Action> actions_;
  Steps steps_;
  Findings findings_;
};

}  // namespace

CommandSpec fix_command() {
  const auto options = std::make_shared<FixOptions>();
  std::vector<Flag> flags{{"DIR", "", "A project whose needs to meet too", &options->project},
                          {"-y,--yes", "", "Run the plan without asking", &options->yes},
                          {"--quick", "", "Skip the proof at the end", &options->examine.quick}};
  append(flags, options->choice.flags());
  return {.name = "fix",
          .summary = "Show a plan that installs what is missing, and run it if you agree",
          .examples = {"gpubuild fix", "gpubuild fix some-project --yes", "gpubuild fix --cuda 12.4"},
          .flags = flags,
          .run = [options](const Context& context) {
            require_this_machine(options->choice);
            return Fix(*options, context).run();
          }};
}

}  // namespace gpubuild
