#pragma once

#include <string>
#include <vector>

#include "resolve/question.h"
#include "resolve/targets.h"

namespace gpubuild {

// One preference. A candidate's merits are compared in order, and the first difference decides.
struct Merit {
  Version score;
  std::string winner_is;  // completes "the chosen one ..."
};

using Merits = std::vector<Merit>;

Merit merit(bool holds, std::string winner_is);
Merits toolkit_merits(const CudaToolkit& toolkit, const Targets& targets, const Question& question);
Merits compiler_merits(const HostCompiler& compiler, const Inventory& inventory);
// Whether a build without any settings would use it.
bool is_default(const Strings& origins);
bool outranks(const Merits& a, const Merits& b);
std::string why_it_lost(const Merits& loser, const Merits& winner);

// The headers that PyTorch's own include and the toolkit lacks.
Strings missing_torch_headers(const CudaToolkit& toolkit);

}  // namespace gpubuild
