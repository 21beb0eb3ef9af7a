#pragma once

#include <string>
#include <string_view>

#include "patch/patch.h"

namespace gpubuild::patch {

// What a user's unified diff would change; of the plan, only the edits, findings and changes are set. If any
// hunk is refused there are no changes. Throws Error for what is no diff, and for a path that leaves the
// project.
PatchPlan plan_diff(const std::string& project, std::string_view diff, const std::string& source);

}  // namespace gpubuild::patch
