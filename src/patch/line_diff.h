#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "patch/journal.h"

namespace gpubuild::patch {

// The change as `git apply` and `patch -p1` read it.
std::string unified_diff(const FileChange& change);

// `base` with the changes of both descendants; nothing if they change the same lines differently.
std::optional<std::string> merge_changes(std::string_view base, std::string_view ours,
                                         std::string_view theirs);

}  // namespace gpubuild::patch
