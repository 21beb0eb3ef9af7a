#pragma once

#include "doctor/select.h"
#include "patch/patch.h"

namespace gpubuild {

struct RepairOptions {
  std::string folder;
  std::string from;    // a diff to apply instead of the rules
  std::string target;  // "windows" or "linux"
  std::string torch;
  patch::PatchOptions rules;
  Choice choice;
};

// What `patch` does. Flags describe the target; what they leave open comes from this machine.
patch::PatchPlan repair(const RepairOptions& options, bool writes, const Host& host);

// The plan's findings, and one for each pending edit.
Findings with_pending_edits(const patch::PatchPlan& plan);

}  // namespace gpubuild
