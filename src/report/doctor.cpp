#include <fmt/format.h>

#include <algorithm>

#include "base/quoting.h"
#include "platform/console.h"
#include "report/commands.h"
#include "report/findings.h"
#include "report/json.h"
#include "report/layout.h"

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

std::string proof_text(const smoke::Proof& proof) {
  if (proof.build != Status::Passed) {
    return proof.build == Status::Failed ? "FAILED to compile and link" : "not run";
  }
  const auto count = [&](Status state) {
    return std::ranges::count(proof.runs, state, &smoke::GpuProof::state);
  };
  if (count(Status::Failed) > 0) {
    return "compiled and linked; FAILED on " + count_of(count(Status::Failed), "GPU");
  }
  if (count(Status::Passed) == 0) {
    return "compiled and linked; not run on a GPU";
  }
  return fmt::format(
      "compiled, linked and ran correctly on {}{}", count_of(count(Status::Passed), "GPU"),
      count(Status::Skipped) > 0 ? fmt::format("; not run on {}", count(Status::Skipped)) : "");
}

std::string verdict(const Diagnosis& diagnosis, const Inventory& inventory, const Project& project,
                    const Style& style) {
  if (has_errors(diagnosis.findings)) {
    return style.bad(diagnosis.toolchain || project.profile.opencl ? "Not ready." : "No working toolchain.") +
           " Fix the errors above; `gpubuild fix` installs what it can.";
  }
  const std::string next = project.folder.empty()
                               ? "gpubuild build DIR, or gpubuild run -- COMMAND"
                               : command_line({"gpubuild", "build", project.folder}, inventory.os);
  return style.good(diagnosis.proof.build == Status::Passed ? "Ready to build." : "Should build.") +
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

Json archs_json(const Archs& archs, bool only_ptx) {
  Json list = Json::array();
  for (const Arch& arch : archs) {
    if (arch.ptx || !only_ptx) {
      list.push_back(arch.dotted());
    }
  }
  return list;
}

Json compiler_json(const HostCompiler& compiler) {
  return {{"kind", name_of(compiler.kind)}, {"version", compiler.version.str()}, {"path", compiler.path}};
}

Json toolchain_json(const Toolchain& toolchain) {
  Json json;
  json["cuda"] = {{"version", toolchain.cuda.version.str()},
                  {"root", toolchain.cuda.root},
                  {"nvcc", toolchain.cuda.nvcc}};
  json["host_compiler"] = compiler_json(toolchain.host);
  json["cxx_compiler"] = compiler_json(toolchain.cxx_compiler());
  json["archs"] = archs_json(toolchain.archs, false);
  json["ptx"] = archs_json(toolchain.archs, true);
  json["msvc"] = nullptr;
  json["sdk"] = nullptr;
  json["python"] = nullptr;
  json["torch"] = nullptr;
  if (const std::optional<MsvcToolset>& msvc = toolchain.host.msvc) {
    json["msvc"] = {{"instance", msvc->instance},
                    {"toolset", toolchain.host.version.str()},
                    {"vcvarsall", msvc->vcvarsall}};
  }
  if (toolchain.sdk) {
    json["sdk"] = {{"version", toolchain.sdk->version.str()}, {"root", toolchain.sdk->root}};
  }
  if (toolchain.python) {
    json["python"] = {{"version", toolchain.python->version.str()}, {"path", toolchain.python->path}};
  }
  if (toolchain.torch) {
    json["torch"] = {{"version", toolchain.torch->version},
                     {"cuda", toolchain.torch->cuda.str()},
                     {"root", toolchain.torch->root}};
  }
  return json;
}

Json proof_json(const smoke::Proof& proof) {
  Json runs = Json::array();
  for (const smoke::GpuProof& run : proof.runs) {
    runs.push_back({{"device", run.gpu.index}, {"name", run.gpu.name}, {"status", name_of(run.state)}});
  }
  return {{"build", name_of(proof.build)}, {"runs", runs}};
}

}  // namespace

std::string doctor_text(const Diagnosis& diagnosis, const Inventory& inventory, const Project& project,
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
    if (python->torch && project.torch != TorchUse::Unused) {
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
  if (const std::optional<patch::PatchPlan>& plan = diagnosis.patches) {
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
    text += "\n" + style.bold(project.profile.name + " needs, in this order:") + "\n";
  }
  for (const ChecklistItem& item : diagnosis.checklist) {
    text += fmt::format("  [{}] {}\n", item.done ? 'x' : ' ', printable(item.name));
  }
  if (const auto next = std::ranges::find(diagnosis.checklist, false, &ChecklistItem::done);
      next != diagnosis.checklist.end()) {
    return text + "\n" + style.bold("Next:") + " " + printable(next->step) + "\n";
  }
  return text + "\n" + verdict(diagnosis, inventory, project, style) + "\n";
}

std::string doctor_document(const Diagnosis& diagnosis) {
  Json document = new_document(!has_errors(diagnosis.findings));
  document["toolchain"] = diagnosis.toolchain ? toolchain_json(*diagnosis.toolchain) : Json();
  document["proof"] = proof_json(diagnosis.proof);
  document["pending_edits"] = diagnosis.patches ? Json(diagnosis.patches->edits.size()) : Json();
  document["opencl"] = Json::array();
  for (const OpenClDevice& device : diagnosis.opencl) {
    document["opencl"].push_back(
        {{"platform", device.platform},
         {"device", device.name},
         {"status", device.name.empty() ? "skipped" : name_of(passed_if(device.problem.empty()))},
         {"reason", device.problem}});
  }
  document["checklist"] = Json::array();
  for (const ChecklistItem& item : diagnosis.checklist) {
    document["checklist"].push_back({{"name", item.name}, {"done", item.done}, {"step", item.step}});
  }
  document["rejected"] = Json::array();
  for (const Rejection& rejection : diagnosis.rejected) {
    document["rejected"].push_back({{"candidate", rejection.candidate}, {"reason", rejection.reason}});
  }
  document["findings"] = findings_json(diagnosis.findings);
  return json_text(document);
}

std::string env_document(const Settings& settings, const Findings& findings) {
  Json document = new_document(!has_errors(findings));
  document["variables"] = Json::object();
  for (const auto& [name, value] : settings.variables) {
    document["variables"][name] = value;
  }
  document["unset"] = settings.unset;
  document["findings"] = findings_json(findings);
  return json_text(document);
}

}  // namespace gpubuild
