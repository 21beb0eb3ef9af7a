#pragma once

#include <string>

#include "patch/journal.h"

namespace gpubuild::patch {

// Undoes every recorded change to the files in the folder, whether it, a folder below it or one above it was
// patched.
Reverted revert_folder(const std::string& folder);

}  // namespace gpubuild::patch
