#include "cli/examination.h"

#include <fmt/format.h>

#include <future>

#include "base/lists.h"
#include "diagnose/checks.h"
#include "diagnose/file_checks.h"
#include "project/dependencies.h"
#include "report/documents.h"
#include "report/findings_text.h"

namespace gpubuild {
namespace {

// With no GPU, one warning says both that nothing runs and what is compiled for instead.
void merge_gpu_warnings(Findings& findings) {
  const auto targets = std::ranges::find(findings, "no-gpu-visible-at-build", &Finding::id);
  const auto gpu = std::ranges::find(findings, "no-gpu", &Finding::id);
  if (targets != findings.end() && gpu != findings.end() && targets->severity == gpu->severity) {
    targets->evidence = gpu->evidence;
    targets->fix += "\n" + gpu->fix;
    findings.erase(gpu);
  }
}

Diagnosis examine_opencl_project(const Selection& selection, const ExamineOptions& options,
                                 const Findings& lacking) {
  Diagnosis diagnosis{.findings = check_opencl_project(selection.needs.profile, selection.inventory,
                                                       selection.is_this_machine)};
  append(diagnosis.findings, lacking);
  if (!selection.needs.folder.empty() && !options.no_patch) {
    diagnosis.patches = plan_patch(selection.needs, {selection.inventory.os});
    append(diagnosis.findings, diagnosis.patches->findings);
  }
  return diagnosis;
}

}  // namespace

Diagnosis examine(const Selection& selection, const ExamineOptions& options, const Context& context) {
  const Findings lacking = check_dependencies(selection.needs, selection.inventory, context.environment,
                                              selection.is_this_machine);
  if (selection.needs.profile.opencl) {
    return examine_opencl_project(selection, options, lacking);
  }
  const Resolution& resolution = selection.resolution;
  Diagnosis diagnosis{
      .toolchain = resolution.toolchain, .rejected = resolution.rejected, .findings = resolution.findings};
  append(diagnosis.findings,
         check_machine(selection.inventory, selection.needs, resolution, options.require_gpu));
  merge_gpu_warnings(diagnosis.findings);
  append(diagnosis.findings, lacking);
  if (!resolution.toolchain) {
    return diagnosis;
  }
  std::future<Proof> proof;
  if (!options.quick && selection.is_this_machine) {
    proof = std::async(std::launch::async, [&] {
      return prove(*resolution.toolchain, selection.inventory, activated_environment(selection, context),
                   context.cache);
    });
  }
  if (!selection.needs.folder.empty() && !options.no_patch) {
    diagnosis.patches = plan_patch(selection.needs, target_of(*resolution.toolchain, selection.inventory));
    append(diagnosis.findings, diagnosis.patches->findings);
  }
  if (selection.is_this_machine) {
    append(diagnosis.findings, check_files(selection.needs, *resolution.toolchain, selection.inventory));
  }
  if (proof.valid()) {
    diagnosis.proof = proof.get();
    append(diagnosis.findings, diagnosis.proof.findings);
  }
  return diagnosis;
}

Step toolchain_step(const std::string& name, const Diagnosis& diagnosis) {
  if (!diagnosis.toolchain) {
    const bool needs_none = !has_errors(diagnosis.findings);
    return {name, passed_if(needs_none),
            needs_none ? "OpenCL, with no CUDA toolkit" : "no working toolchain"};
  }
  const Toolchain& toolchain = *diagnosis.toolchain;
  return {
      name, passed_if(!has_errors(diagnosis.findings)),
      fmt::format("{}, {}{}{}, for {}", describe(toolchain.cuda), describe(toolchain.host),
                  toolchain.cxx ? " for nvcc and " + describe(*toolchain.cxx) + " for the rest" : "",
                  toolchain.torch ? ", PyTorch " + toolchain.torch->version : "", describe(toolchain.archs))};
}

Step patch_step(const Diagnosis& diagnosis, Findings& findings) {
  if (!diagnosis.patches) {
    return {.name = "patch"};
  }
  const PatchPlan& plan = *diagnosis.patches;
  apply_patch(plan);
  // The edits have moved the lines that the plan's findings name.
  std::erase_if(findings, [](const Finding& finding) { return !finding.file.empty(); });
  append(findings, plan.findings_once_applied);
  return {
      "patch", StepStatus::Passed,
      plan.edits.empty() ? "nothing to repair" : describe(plan) + "; `gpubuild patch --revert` undoes them"};
}

Outcome steps_outcome(int exit_code, const Steps& steps, const Findings& findings, const std::string& project,
                      const Context& context) {
  return {exit_code,
          context.json ? steps_document(exit_code == exit_ok, steps, findings)
                       : steps_text(steps, context.style) + findings_text(findings, context.style),
          findings, project};
}

}  // namespace gpubuild
