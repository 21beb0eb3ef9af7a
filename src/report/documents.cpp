#include "report/documents.h"

#include "report/json.h"

namespace gpubuild {

Json new_document(bool ok) {
  return {{"schema", 1}, {"ok", ok}};
}

Json findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json& entry = list.emplace_back();
    entry["id"] = finding.id;
    entry["severity"] = name_of(finding.severity);
    entry["message"] = finding.message;
    entry["evidence"] = finding.evidence;
    entry["fix"] = finding.fix;
    entry["file"] = finding.file.empty() ? Json() : Json(finding.file);
    entry["line"] = finding.line > 0 ? Json(finding.line) : Json();
  }
  return list;
}

namespace {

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

const char* status_of(ProofState state) {
  if (state == ProofState::NotRun) {
    return "skipped";
  }
  return state == ProofState::Passed ? "passed" : "failed";
}

Json proof_json(const Proof& proof) {
  Json runs = Json::array();
  for (const GpuProof& run : proof.runs) {
    runs.push_back({{"device", run.gpu.index}, {"name", run.gpu.name}, {"status", status_of(run.state)}});
  }
  return {{"build", status_of(proof.build)}, {"runs", runs}};
}

}  // namespace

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

std::string steps_document(bool ok, const Steps& steps, const Findings& findings) {
  Json document = new_document(ok);
  document["steps"] = Json::array();
  for (const Step& step : steps) {
    document["steps"].push_back(
        {{"name", step.name}, {"status", name_of(step.status)}, {"detail", step.detail}});
  }
  document["findings"] = findings_json(findings);
  return json_text(document);
}

std::string failure_document(std::string_view message) {
  Json document = new_document(false);
  document["error"] = message;
  document["findings"] = findings_json({{.id = "command-failed", .message = std::string(message)}});
  return json_text(document);
}

}  // namespace gpubuild
