#pragma once

#include "resolve/question.h"

namespace gpubuild {

// Given a toolkit and a toolset, chooses the SDK and CMake's generator, and remarks on the active prompt.
void complete_for_windows(Resolution& resolution, const Question& question);

}  // namespace gpubuild
