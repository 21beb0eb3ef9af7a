#pragma once

#include "resolve/question.h"

namespace gpubuild {

// That there is no Windows SDK to choose, whichever toolset wins.
Conflicts sdk_conflicts(const Question& question);

// Given a toolkit and a toolset, chooses the SDK and CMake's generator, and remarks on the active prompt.
void complete_for_windows(Resolution& resolution, const Question& question);

}  // namespace gpubuild
