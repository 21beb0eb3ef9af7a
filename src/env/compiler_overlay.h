#pragma once

#include "env/overlay.h"

namespace gpubuild {

// Build scripts reach a compiler through CXX, as a bare g++, or by handing either to nvcc's -ccbin. Where one
// of those would miss the chosen compiler, writes scripts that lead to it and points the overlay at them.
void add_compiler_scripts(const Toolchain& toolchain, Overlay& overlay);

}  // namespace gpubuild
