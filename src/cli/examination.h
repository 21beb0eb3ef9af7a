#pragma once

#include "cli/selection.h"
#include "diagnose/diagnosis.h"
#include "report/steps.h"

// The work that `doctor`, `setup` and `build` share.
namespace gpubuild {

struct ExamineOptions {
  bool quick = false;  // no proof
  bool require_gpu = false;
  bool no_patch = false;

  Flag require_gpu_flag() { return {"--require-gpu", "", "Fail when no GPU is visible", &require_gpu}; }
  Flag no_patch_flag() { return {"--no-patch", "", "Leave the source as it is", &no_patch}; }
};

// Changes nothing.
Diagnosis examine(const Selection& selection, const ExamineOptions& options, const Context& context);

// "CUDA 13.0.88, gcc 12.2.0, PyTorch 2.11.0+cu130, for 9.0"
Step toolchain_step(const std::string& name, const Diagnosis& diagnosis);
// Applies the planned edits, if any were planned.
Step patch_step(const Diagnosis& diagnosis, Findings& findings);

Outcome steps_outcome(int exit_code, const Steps& steps, const Findings& findings, const std::string& project,
                      const Context& context);

}  // namespace gpubuild
