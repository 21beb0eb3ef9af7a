#pragma once

#include <string>
#include <vector>

#include "base/finding.h"
#include "base/variables.h"
#include "detect/inventory.h"
#include "platform/cache.h"
#include "resolve/toolchain.h"

namespace gpubuild {

enum class ProofState { Passed, Failed, NotRun };

struct GpuProof {
  Gpu gpu;
  ProofState state = ProofState::NotRun;
};

struct Proof {
  ProofState build = ProofState::NotRun;  // compiling and linking
  Archs archs;                            // the part of the toolchain's list that was compiled for
  bool cached = false;                    // the program was compiled earlier; a run is never cached
  std::vector<GpuProof> runs;             // one for each visible GPU
  Findings findings;                      // an error for each Failed; none for the lack of a GPU
};

// Compiles and links a small program, and runs its kernel on every visible GPU. `environment` has the
// toolchain's settings applied.
Proof prove(const Toolchain& toolchain, const Inventory& inventory, const Variables& environment,
            const Cache& cache);

}  // namespace gpubuild
