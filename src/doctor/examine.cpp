#include "doctor/examine.h"

#include <fmt/format.h>

#include <future>

#include "base/lists.h"
#include "base/quoting.h"
#include "doctor/checks/checks.h"
#include "platform/files.h"
#include "platform/host.h"

namespace gpubuild {
namespace {

// With no GPU, one warning says both that nothing runs and what is compiled for instead.
void merge_gpu_warnings(Findings& findings) {
  const auto targets = std::ranges::find(findings, FindingId("no-gpu-visible-at-build"), &Finding::id);
  const auto gpu = std::ranges::find(findings, FindingId("no-gpu"), &Finding::id);
  if (targets != findings.end() && gpu != findings.end() && targets->severity == gpu->severity) {
    targets->evidence = gpu->evidence;
    targets->fix += "\n" + gpu->fix;
    findings.erase(gpu);
  }
}

std::vector<ChecklistItem> checklist_for(const Profile& profile, const Diagnosis& diagnosis,
                                         const Variables& environment) {
  std::vector<ChecklistItem> items;
  if (profile.prerequisites.empty() && !profile.opencl) {
    return items;
  }
  const auto add = [&](const std::string& name, auto stands_in_the_way) {
    const auto found = std::ranges::find_if(diagnosis.findings, stands_in_the_way);
    const bool done = found == diagnosis.findings.end();
    items.push_back({name, done, done ? "" : std::string(before(found->fix, "\n"))});
  };
  if (profile.opencl) {
    add("a C++ compiler",
        [](const Finding& f) { return f.id == "host-cxx-missing" || f.id == "msvc-not-installed"; });
  } else {
    add("a CUDA toolchain",
        [&](const Finding& f) { return !diagnosis.toolchain && f.severity == Severity::Error; });
  }
  for (const Prerequisite& wanted : profile.prerequisites) {
    const std::optional<Finding> missing = check_prerequisite(wanted, environment);
    items.push_back({wanted.name, !missing, missing ? missing->fix : ""});
  }
  add("submodules and build tools",
      [](const Finding& f) { return f.id == "third-party-headers-missing" || f.id == "build-tool-missing"; });
  if (profile.opencl) {
    const bool works = std::ranges::any_of(diagnosis.opencl,
                                           [](const OpenClDevice& device) { return device.problem.empty(); });
    items.push_back({"an OpenCL device that runs a kernel", works,
                     works ? "" : "install your GPU's OpenCL driver, or PoCL to run on the CPU"});
  }
  return items;
}

Diagnosis examine_opencl_project(const Selection& selection, const ExamineOptions& options,
                                 const Findings& lacking) {
  Diagnosis diagnosis{.findings = check_opencl_project(selection.project.profile, selection.inventory)};
  append(diagnosis.findings, lacking);
  if (!selection.project.folder.empty() && !options.no_patch) {
    diagnosis.patches = patch::plan_patch(selection.project, {selection.inventory.os});
    append(diagnosis.findings, diagnosis.patches->findings);
  }
  return diagnosis;
}

Diagnosis examine_cuda_project(const Selection& selection, const ExamineOptions& options,
                               const Findings& lacking, const Host& host) {
  const Resolution& resolution = selection.resolution;
  Diagnosis diagnosis{
      .toolchain = resolution.toolchain, .rejected = resolution.rejected, .findings = resolution.findings};
  append(diagnosis.findings,
         check_machine(selection.inventory, selection.project, resolution, options.require_gpu));
  merge_gpu_warnings(diagnosis.findings);
  append(diagnosis.findings, lacking);
  if (!resolution.toolchain) {
    return diagnosis;
  }
  std::future<smoke::Proof> proof;
  if (!options.quick && selection.is_this_machine) {
    proof = std::async(std::launch::async, [&] {
      return smoke::prove(*resolution.toolchain, selection.inventory, activated_environment(selection, host),
                          host.cache);
    });
  }
  if (!selection.project.folder.empty() && !options.no_patch) {
    diagnosis.patches =
        patch::plan_patch(selection.project, patch::target_of(*resolution.toolchain, selection.inventory));
    append(diagnosis.findings, diagnosis.patches->findings);
  }
  if (selection.is_this_machine) {
    append(diagnosis.findings, check_files(selection.project, *resolution.toolchain, selection.inventory));
  }
  if (proof.valid()) {
    diagnosis.proof = proof.get();
    append(diagnosis.findings, diagnosis.proof.findings);
  }
  return diagnosis;
}

}  // namespace

Diagnosis examine(const Selection& selection, const ExamineOptions& options, const Host& host) {
  const Profile& profile = selection.project.profile;
  std::future<std::vector<OpenClDevice>> opencl;
  if (selection.is_this_machine &&
      (profile.opencl || (options.tries_opencl && selection.inventory.gpus.empty() && !options.quick))) {
    opencl =
        std::async(std::launch::async, [&] { return try_opencl(host.environment, host.cache.folder()); });
  }
  const Findings lacking =
      check_dependencies(selection.project, selection.inventory, host.environment, selection.is_this_machine);
  Diagnosis diagnosis = profile.opencl ? examine_opencl_project(selection, options, lacking)
                                       : examine_cuda_project(selection, options, lacking, host);
  if (opencl.valid()) {
    diagnosis.opencl = opencl.get();
    append(diagnosis.findings, check_opencl(diagnosis.opencl, profile.opencl));
  }
  if (selection.is_this_machine) {
    diagnosis.checklist = checklist_for(profile, diagnosis, host.environment);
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
  const patch::PatchPlan& plan = *diagnosis.patches;
  apply_patch(plan);
  // The edits have moved the lines that the plan's findings name.
  std::erase_if(findings, [](const Finding& finding) { return !finding.file.empty(); });
  append(findings, plan.findings_once_applied);
  const std::string& folder = plan.project.folder;
  const std::string undo = command_line(
      {"gpubuild", "patch", folder == real_path(current_folder()) ? "." : folder, "--revert"}, host_os);
  return {
      "patch", Status::Passed,
      plan.edits.empty() ? "nothing to repair" : fmt::format("{}; `{}` undoes them", describe(plan), undo)};
}

}  // namespace gpubuild
