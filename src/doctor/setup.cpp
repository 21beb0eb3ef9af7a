#include "doctor/setup.h"

#include "base/lists.h"
#include "env/shells.h"
#include "platform/writing.h"
#include "smoke/smoke.h"

namespace gpubuild {
namespace {

Step export_step(Settings settings, Stream for_agent, const Host& host) {
  const Variables& environment = host.environment;
  if (const std::string file = environment.get("GITHUB_ENV"); !file.empty()) {
    if (const std::string path_file = environment.get("GITHUB_PATH"); !path_file.empty()) {
      append_file(path_file, github_path_lines(settings));
      std::erase_if(settings.variables, [](const auto& variable) { return variable.first == "PATH"; });
    }
    append_file(file, github_env_lines(settings));
    return {"env", Status::Passed, "written to GITHUB_ENV for the later steps"};
  }
  if (!environment.get("TF_BUILD").empty()) {
    print(for_agent, azure_commands(settings));
    return {"env", Status::Passed, "set as Azure Pipelines variables for the later steps"};
  }
  return {"env", Status::Skipped,
          "not in GitHub Actions or Azure Pipelines; use `gpubuild env` or `gpubuild run`"};
}

Step smoke_step(const Selection& selection, const Host& host, Findings& findings) {
  const smoke::SmokeReport report = smoke::run_smoke(selection.resolution.toolchain, selection.inventory,
                                                     activated_environment(selection, host), host.cache);
  append(findings, report.findings);
  const bool has_gpu = report.verdict != smoke::SmokeVerdict::NoGpu;
  return {"smoke", has_gpu ? passed_if(report.verdict == smoke::SmokeVerdict::Passed) : Status::Skipped,
          summary_of(report)};
}

}  // namespace

StepsReport set_up(const SetupOptions& options, Stream for_agent, const Host& host) {
  const Selection selection = select_toolchain(options.choice, options.folder, host);
  const Diagnosis diagnosis = examine(selection, options.examine, host);
  StepsReport report{
      {{"detect"}, {"env"}, {"patch"}, {"smoke"}}, diagnosis.findings, selection.project.folder};
  report.record(toolchain_step("detect", diagnosis));
  if (has_errors(report.findings)) {
    return report;
  }
  if (diagnosis.toolchain) {
    report.record(export_step(settings_for(selection, host), for_agent, host));
  }
  report.record(patch_step(diagnosis, report.findings));
  if (diagnosis.toolchain && !options.no_smoke) {
    report.record(smoke_step(selection, host, report.findings));
  }
  report.next = report.steps[1].status == Status::Passed
                    ? "run the project's own build"
                    : "run the project's own build with the settings: gpubuild run -- COMMAND";
  return report;
}

}  // namespace gpubuild
