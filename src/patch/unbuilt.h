#pragma once

#include "patch/tree.h"

namespace gpubuild::patch {

// Whether the file is a source that no build can compile: the scripts above it spell out each of theirs, none
// names it, and no file includes it.
bool is_surely_unbuilt(const TreeFile& file, const Tree& tree);

}  // namespace gpubuild::patch
