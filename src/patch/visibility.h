#pragma once

#include "patch/tree.h"

// What the whole project tells of one file, which its own includes do not.
namespace gpubuild::patch {

// Whether the file is a source that no build can compile: the scripts above it spell out each of theirs, none
// names it, and no file includes it.
bool is_surely_unbuilt(const TreeFile& file, const Tree& tree);
// Whether another file defines this macro and could reach this one, as its includer or through -include.
bool is_defined_out_of_sight(std::string_view macro, const TreeFile& file, const Tree& tree);

}  // namespace gpubuild::patch
