#pragma once

#include <optional>
#include <vector>

#include "base/finding.h"
#include "detect/opencl.h"
#include "diagnose/checklist.h"
#include "patch/patch.h"
#include "resolve/toolchain.h"
#include "smoke/proof.h"

namespace gpubuild {

// What `doctor` found out.
struct Diagnosis {
  std::optional<Toolchain> toolchain;
  std::vector<Rejection> rejected;
  Proof proof;
  std::optional<PatchPlan> patches;  // with a project and a toolchain
  std::vector<OpenClDevice> opencl;
  std::vector<ChecklistItem> checklist;
  Findings findings;  // of every part
};

}  // namespace gpubuild
