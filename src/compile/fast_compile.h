#pragma once

#include "compile/invocation.h"
#include "compile/launch_settings.h"
#include "compile/slots.h"

namespace gpubuild {

// Writes the object and its dependency file, from the cache or from pruned text, and prints the compiler's
// messages. Throws Error with the reason if that does not work.
CompileOutcome compile_fast(const Invocation& invocation, const Variables& environment,
                            const LaunchSettings& settings, Slots& slots);

}  // namespace gpubuild
