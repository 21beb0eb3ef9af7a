#pragma once

#include "base/text.h"
#include "base/variables.h"
#include "launcher/settings.h"

namespace gpubuild {

// Stands in for a compiler's command during a build, and returns its exit code. What does not compile the
// fast way is compiled the plain way, and only that can fail.
int launch_compiler(const Strings& words, const Variables& environment);

}  // namespace gpubuild
