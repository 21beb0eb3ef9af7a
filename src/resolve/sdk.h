#pragma once

#include "resolve/question.h"

// The choice of Windows SDK.
namespace gpubuild {

// That there is none to choose, whichever toolset wins.
Conflicts sdk_conflicts(const Question& question);
// Sets the SDK of the resolution's toolchain, and says why each other one lost.
void choose_sdk(Resolution& resolution, const Question& question);

}  // namespace gpubuild
