#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "model/finding.h"
#include "model/inventory.h"
#include "model/toolchain.h"
#include "patch/journal.h"
#include "project/project.h"
#include "syntax/source.h"

namespace gpubuild::patch {

PatchTarget target_of(const Toolchain& toolchain, const Inventory& inventory);

struct PatchOptions {
  Strings rule_folders;  // the user's own rules
  Strings only;
  Strings skip;
  Strings exclude;  // globs of paths in the project
  // The possible edits to make too: all, or those of some rules and some files.
  bool all_possible = false;
  Strings confirmed;
};

struct Edit {
  std::string file;  // relative to the project, with '/'
  int line = 0;      // before any edit
  std::string rule;
};

struct PatchPlan {
  std::vector<Edit> edits;
  std::vector<Edit> possible;      // left out, since only a compiler can tell whether the target needs them
  Findings findings;               // what no rule repairs; an error only where the build is sure to fail
  Findings findings_once_applied;  // the same, at their lines in the patched files
  std::vector<FileChange> changes;

  // What the plan was made from.
  Project project;
  PatchTarget target;
  PatchOptions options;
};

// Changes nothing. Of `project` it reads the folder and the profile's rules and skip_rules.
PatchPlan plan_patch(const Project& project, const PatchTarget& target, const PatchOptions& options = {});

// Makes every change or none. Call it for an empty plan too: it first undoes a run that was cut short, and
// plans again if that, or anything else, has changed the files.
void apply_patch(const PatchPlan& plan);

// The plan as mails for `git am`, one for each rule. `prefix` leads from the repository to the project.
std::string export_series(const PatchPlan& plan, const std::string& prefix, const std::string& author);

// "linux, CUDA 13.0, PyTorch 2.11"
std::string describe(const PatchTarget& target);
// "12 edits in 3 files"
std::string describe(const PatchPlan& plan);

}  // namespace gpubuild::patch
