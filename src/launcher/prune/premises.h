#pragma once

#include <string_view>

#include "launcher/prune/preprocessed.h"

namespace gpubuild::prune {

// gcc and clang act on some pragmas only when they preprocess and compile in one go, and preprocessing moves
// tokens within their lines. Throws Error, with the reason, if code outside the libraries could notice. Pure.
void check_compiles_as_its_source(std::string_view text, const IsLibrary& is_library);

}  // namespace gpubuild::prune
