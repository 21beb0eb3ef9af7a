#pragma once

#include <string>
#include <vector>

#include "resolve/question.h"
#include "resolve/ranking.h"
#include "resolve/targets.h"

namespace gpubuild {

template <typename Installed>
struct Candidate {
  const Installed* installed = nullptr;
  std::string label;
  bool meets_pin = true;
  Conflicts conflicts;  // its own, whatever it is paired with
  Merits merits;
  Targets targets;  // a toolkit's

  bool usable() const { return meets_pin && conflicts.empty(); }
};

using ToolkitCandidate = Candidate<CudaToolkit>;
using CompilerCandidate = Candidate<HostCompiler>;

// Everything installed, judged and sorted best first.
struct Candidates {
  std::vector<ToolkitCandidate> toolkits;
  std::vector<CompilerCandidate> compilers;
};

struct Pair {
  const ToolkitCandidate* toolkit = nullptr;
  const CompilerCandidate* compiler = nullptr;
  const CompilerCandidate* cxx = nullptr;  // see Toolchain::cxx
};

Candidates judge_candidates(const Question& question);

// Why nothing works: the conflicts of the set that is nearest to working, each with the change that ends it.
Findings explain_dead_end(const Candidates& candidates, const Question& question);

// A warning for each of the user's variables that the settings will override.
Findings replaced_variables(const Candidates& candidates, const Pair& chosen, const Question& question);

// What rules a candidate out, next to the chosen set. Empty if it would work too.
Conflicts obstacles(const ToolkitCandidate& toolkit, const Candidates& candidates, const Question& question);
Conflicts obstacles(const CompilerCandidate& compiler, const CudaToolkit& toolkit, const Question& question);

}  // namespace gpubuild
