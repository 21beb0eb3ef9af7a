#pragma once

#include <string_view>

#include "base/text.h"
#include "launcher/prune/preprocessed.h"

namespace gpubuild::prune {

// The functions of seldom used headers may lose their bodies too. If one of them is called after all, the
// assembler fails with `hollow_function_called`.
enum class Bodies : bool { Kept, Hollowed };
inline constexpr std::string_view hollow_function_called = "gpubuild emptied a function that is called";

// Takes the preprocessed texts of one source file, the host's and each architecture's, and returns them
// without the declarations of known libraries that none of them can reach. Every line keeps its number.
// Throws Error for a text whose structure cannot be told. Pure.
//
// Reach is by spelling alone: once needed code mentions a name, all declarations of that name are needed, in
// any scope. So every lookup finds what it found before, and chooses the same overload. docs/pruning.md has
// the argument.
Strings pruned(const Strings& texts, const IsLibrary& is_library, Bodies bodies);

}  // namespace gpubuild::prune
