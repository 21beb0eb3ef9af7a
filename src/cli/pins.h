#pragma once

#include "cli/selection.h"
#include "resolve/resolve.h"

namespace gpubuild {

// Throws Error for a value that cannot be read.
Pins pins_from(const ChoiceOptions& options);

}  // namespace gpubuild
