#pragma once

#include "resolve/question.h"
#include "resolve/targets.h"

// The hard limits. They judge installed candidates and, for advice, imagined ones alike.
namespace gpubuild {

// Whichever toolkit and compiler are chosen.
Conflicts machine_conflicts(const Question& question);
// Whichever compiler is chosen.
Conflicts toolkit_conflicts(const CudaToolkit& toolkit, const Targets& targets, const Question& question);
// Whichever toolkit is chosen.
Conflicts compiler_conflicts(const HostCompiler& compiler);
Conflicts profile_conflicts(const HostCompiler& compiler, const Question& question);

Conflicts pair_conflicts(const CudaToolkit& toolkit, const HostCompiler& compiler, const Question& question);

}  // namespace gpubuild
