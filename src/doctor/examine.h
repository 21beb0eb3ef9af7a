#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/opencl.h"
#include "doctor/select.h"
#include "patch/patch.h"
#include "smoke/proof.h"

// The work that `doctor`, `setup`, `fix` and `build` share.
namespace gpubuild {

struct ExamineOptions {
  bool quick = false;  // no proof
  bool require_gpu = false;
  bool no_patch = false;
  bool tries_opencl = false;  // where there is no GPU; a project that runs on OpenCL always does
};

struct ChecklistItem {
  std::string name;
  bool done = false;
  std::string step;  // that gets it done
};

struct Diagnosis {
  std::optional<Toolchain> toolchain;
  std::vector<Rejection> rejected;
  smoke::Proof proof;
  std::optional<patch::PatchPlan> patches;  // with a project and a toolchain
  std::vector<OpenClDevice> opencl;
  std::vector<ChecklistItem> checklist;  // a profile's prerequisites, in the order to get them
  Findings findings;                     // of every part
};

// Changes nothing.
Diagnosis examine(const Selection& selection, const ExamineOptions& options, const Host& host);

// "CUDA 13.0.88, gcc 12.2.0, PyTorch 2.11.0+cu130, for 9.0"
Step toolchain_step(const std::string& name, const Diagnosis& diagnosis);
// Applies the planned edits, if any were planned.
Step patch_step(const Diagnosis& diagnosis, Findings& findings);

}  // namespace gpubuild
