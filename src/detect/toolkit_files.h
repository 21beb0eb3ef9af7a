#pragma once

#include <string>

#include "detect/inventory.h"
#include "detect/search.h"

namespace gpubuild {

// The root, layout and real nvcc behind a path that may be a link or a wrapper script. Runs nothing.
// `nvcc` is empty when the path is only a compiler cache's link.
CudaToolkit locate_toolkit(const std::string& nvcc);
// Fills in the rest, from the toolkit's files and from nvcc.
void examine_toolkit(CudaToolkit& toolkit, const Search& search);

}  // namespace gpubuild
