#pragma once

#include <optional>
#include <vector>

#include "patch/patch.h"
#include "patch/rules.h"
#include "patch/tree.h"

namespace gpubuild::patch {

struct FileResult {
  std::optional<FileChange> change;
  std::vector<Edit> edits;
  std::vector<Edit> possible;
  Findings findings;
  Findings findings_once_applied;
};

// Runs the rules on a file until none of them changes it, so a second run has nothing to do.
FileResult rewrite_file(const TreeFile& file, const Tree& tree, const std::vector<Rule>& rules,
                        const PatchOptions& options);

}  // namespace gpubuild::patch
