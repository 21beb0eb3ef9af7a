#include "diagnose/checklist.h"

#include "diagnose/diagnosis.h"

namespace gpubuild {

std::vector<ChecklistItem> checklist_for(const Profile& profile, const Diagnosis& diagnosis) {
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
    add(wanted.name, [&](const Finding& f) {
      return f.id == "library-missing" && f.message.ends_with("needs " + wanted.name);
    });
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

}  // namespace gpubuild
