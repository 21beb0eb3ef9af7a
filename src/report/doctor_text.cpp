#include "report/doctor_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/quoting.h"
#include "platform/console.h"
#include "report/findings_text.h"
#include "report/inventory_text.h"
#include "report/rows.h"

namespace gpubuild {
namespace {

void add_gpus(Rows& rows, const Inventory& inventory) {
  std::map<std::string, std::vector<Gpu>> models;
  for (const Gpu& gpu : inventory.visible_gpus()) {
    models[gpu.name].push_back(gpu);
  }
  for (const auto& [name, gpus] : models) {
    rows.add("GPU", gpus.size() > 1 ? fmt::format("{} x {}", gpus.size(), name) : name,
             gpu_text(gpus.front()));
  }
  if (models.empty()) {
    rows.add("GPU", "none visible");
  }
  if (inventory.driver && inventory.driver->problem.empty()) {
    rows.add("Driver", inventory.driver->version.str(), "runs CUDA up to " + inventory.driver->cuda.str());
  }
}

std::string proof_text(const Proof& proof) {
  if (proof.build != ProofState::Passed) {
    return proof.build == ProofState::Failed ? "FAILED to compile and link" : "not run";
  }
  const auto count = [&](ProofState state) {
    return std::ranges::count(proof.runs, state, &GpuProof::state);
  };
  if (count(ProofState::Failed) > 0) {
    return "compiled and linked; FAILED on " + count_of(count(ProofState::Failed), "GPU");
  }
  if (count(ProofState::Passed) == 0) {
    return "compiled and linked; not run on a GPU";
  }
  return fmt::format(
      "compiled, linked and ran correctly on {}{}", count_of(count(ProofState::Passed), "GPU"),
      count(ProofState::NotRun) > 0 ? fmt::format("; not run on {}", count(ProofState::NotRun)) : "");
}

std::string verdict(const Diagnosis& diagnosis, const Inventory& inventory, const Needs& needs,
                    const Style& style) {
  if (has_errors(diagnosis.findings)) {
    return style.bad(diagnosis.toolchain || needs.profile.opencl ? "Not ready." : "No working toolchain.") +
           " Fix the errors above; `gpubuild fix` installs what it can.";
  }
  const std::string next = needs.folder.empty()
                               ? "gpubuild build DIR, or gpubuild run -- COMMAND"
                               : command_line({"gpubuild", "build", needs.folder}, inventory.os);
  return style.good(diagnosis.proof.build == ProofState::Passed ? "Ready to build." : "Should build.") +
         " Next: " + printable(next);
}

// Warnings about single lines of source are many, and `patch --check` lists them.
Findings for_one_screen(Findings findings, std::size_t& left_out) {
  constexpr std::size_t most_in_source = 2;
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  std::size_t in_source = 0;
  left_out = std::erase_if(findings,
                           [&](const Finding& f) { return !f.file.empty() && ++in_source > most_in_source; });
  return findings;
}

}  // namespace

std::string doctor_text(const Diagnosis& diagnosis, const Inventory& inventory, const Needs& needs,
                        bool verbose, const Style& style) {
  Rows rows;
  const std::optional<Toolchain>& toolchain = diagnosis.toolchain;
  if (toolchain) {
    rows.add("CUDA", toolchain->cuda.version.str(), toolchain->cuda.root);
    rows.add("Compiler", describe(toolchain->host),
             toolchain->studio ? describe(*toolchain->studio) + ", " + toolchain->studio->root
                               : toolchain->host.path);
    if (toolchain->cxx) {
      rows.add("C and C++", describe(*toolchain->cxx), toolchain->cxx->path + ", for all but nvcc's work");
    }
    if (toolchain->sdk) {
      rows.add("SDK", toolchain->sdk->version.str(), toolchain->sdk->root);
    }
  }
  if (const std::optional<Python>& python = inventory.python; python && python->problem.empty()) {
    rows.add("Python", python->version.str(), python->path);
    if (python->torch && needs.torch != TorchUse::Unused) {
      rows.add("PyTorch", python->torch->version, torch_text(*python->torch));
    }
  }
  add_gpus(rows, inventory);
  for (const OpenClDevice& device : diagnosis.opencl) {
    rows.add("OpenCL", device.platform,
             fmt::format("{}{}{}", device.name, device.name.empty() ? "" : ": ",
                         device.problem.empty() ? "ran a kernel correctly" : device.problem));
  }
  if (toolchain) {
    rows.add("Targets", describe(toolchain->archs, " "), "from " + toolchain->archs_origin);
    rows.add("Proof", proof_text(diagnosis.proof));
  }
  if (const std::optional<PatchPlan>& plan = diagnosis.patches) {
    rows.add("Source",
             plan->edits.empty() ? "nothing to repair" : count_of(plan->edits.size(), "edit") + " pending",
             plan->edits.empty() ? "" : "`gpubuild patch --diff` shows them; `build` applies them");
  }
  if (verbose) {
    for (const Rejection& rejection : diagnosis.rejected) {
      rows.add("Not used", rejection.candidate, rejection.reason);
    }
  } else if (!diagnosis.rejected.empty()) {
    rows.add("Not used", count_of(diagnosis.rejected.size(), "candidate"), "-v says why");
  }
  std::size_t left_out = 0;
  std::string text = rows.text(style);
  text += findings_text(verbose ? diagnosis.findings : for_one_screen(diagnosis.findings, left_out), style);
  if (left_out > 0) {
    text += fmt::format("\n-v shows {} about the source.\n", count_of(left_out, "more finding"));
  }
  if (!diagnosis.checklist.empty()) {
    text += "\n" + style.bold(needs.profile.name + " needs, in this order:") + "\n";
  }
  for (const ChecklistItem& item : diagnosis.checklist) {
    text += fmt::format("  [{}] {}\n", item.done ? 'x' : ' ', printable(item.name));
  }
  if (const auto next = std::ranges::find(diagnosis.checklist, false, &ChecklistItem::done);
      next != diagnosis.checklist.end()) {
    return text + "\n" + style.bold("Next:") + " " + printable(next->step) + "\n";
  }
  return text + "\n" + verdict(diagnosis, inventory, needs, style) + "\n";
}

}  // namespace gpubuild
