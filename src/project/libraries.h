#pragma once

#include "base/finding.h"
#include "detect/inventory.h"
#include "project/needs.h"

namespace gpubuild {

// The libraries in profiles/libraries.json that the builds ask for unconditionally and that are in none of
// the usual places. These are warnings, since a build script may look elsewhere.
Findings missing_libraries(const Needs& needs, const Strings& files, const Inventory& inventory,
                           const Variables& environment);

}  // namespace gpubuild
