#pragma once

#include <string>
#include <vector>

#include "base/variables.h"
#include "model/finding.h"
#include "model/inventory.h"
#include "model/toolchain.h"
#include "platform/cache.h"

namespace gpubuild::smoke {

struct GpuProof {
  Gpu gpu;
  Status state = Status::Skipped;
};

struct Proof {
  Status build = Status::Skipped;  // compiling and linking
  Archs archs;                     // the part of the toolchain's list that was compiled for
  std::vector<GpuProof> runs;      // one for each visible GPU
  Findings findings;               // an error for each Failed; none for the lack of a GPU
};

// Compiles and links a small program, and runs its kernel on every visible GPU. `environment` has the
// toolchain's settings applied.
Proof prove(const Toolchain& toolchain, const Inventory& inventory, const Variables& environment,
            const Cache& cache);

}  // namespace gpubuild::smoke
