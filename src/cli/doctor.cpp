#include <future>

#include "base/lists.h"
#include "cli/commands.h"
#include "cli/examination.h"
#include "diagnose/other_gpus.h"
#include "report/doctor_text.h"
#include "report/documents.h"

namespace gpubuild {
namespace {

struct DoctorOptions {
  std::string project;
  ChoiceOptions choice;
  ExamineOptions examine;
};

Outcome doctor(const DoctorOptions& options, const Context& context) {
  if (const std::optional<int> platform = parse_int(context.environment.get(opencl_platform_variable))) {
    run_opencl_platform(*platform);
    return {};
  }
  const Selection selection = select_toolchain(options.choice, options.project, context);
  std::future<std::vector<OpenClDevice>> opencl;
  if (selection.is_this_machine &&
      (selection.needs.profile.opencl || (selection.inventory.gpus.empty() && !options.examine.quick))) {
    opencl = std::async(std::launch::async,
                        [&] { return try_opencl(context.environment, context.cache.folder()); });
  }
  Diagnosis diagnosis = examine(selection, options.examine, context);
  if (opencl.valid()) {
    diagnosis.opencl = opencl.get();
    append(diagnosis.findings, check_opencl(diagnosis.opencl));
  }
  if (selection.is_this_machine) {
    diagnosis.checklist = checklist_for(selection.needs.profile, diagnosis);
  }
  return {has_errors(diagnosis.findings) ? exit_problem : exit_ok,
          context.json
              ? doctor_document(diagnosis)
              : doctor_text(diagnosis, selection.inventory, selection.needs, context.verbose, context.style),
          diagnosis.findings, selection.needs.folder};
}

}  // namespace

CommandSpec doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  std::vector<Flag> flags{
      {"DIR", "", "A project whose needs and pending repairs to check too", &options->project},
      {"--quick", "", "Skip the proof", &options->examine.quick},
      options->examine.require_gpu_flag()};
  append(flags, options->choice.flags());
  return {.name = "doctor",
          .summary = "Choose a toolchain, and prove it by compiling and running a kernel",
          .examples = {"gpubuild doctor", "gpubuild doctor some-project --cuda 12.4"},
          .flags = flags,
          .run = [options](const Context& context) { return doctor(*options, context); }};
}

}  // namespace gpubuild
