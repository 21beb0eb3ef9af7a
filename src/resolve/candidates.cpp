#include "resolve/candidates.h"

#include <fmt/format.h>

#include <algorithm>

#include "resolve/constraints.h"
#include "resolve/pins.h"

namespace gpubuild {

Candidates judge_candidates(const Question& question) {
  Candidates candidates;
  for (const CudaToolkit& toolkit : question.inventory.toolkits) {
    const Targets targets = choose_targets(toolkit, question);
    candidates.toolkits.push_back({&toolkit, fmt::format("{} ({})", describe(toolkit), toolkit.root),
                                   meets_pin(toolkit, question.pins.cuda),
                                   toolkit_conflicts(toolkit, targets, question),
                                   toolkit_merits(toolkit, targets, question), targets});
  }
  const std::string compiler_pin = spelled_out(question.pins.host_compiler, question.inventory.compilers);
  for (const HostCompiler& compiler : question.inventory.compilers) {
    candidates.compilers.push_back(
        {&compiler,
         fmt::format("{} ({})", describe(compiler), compiler.msvc ? compiler.msvc->instance : compiler.path),
         meets_pin(compiler, compiler_pin) &&
             meets_toolset_pin(compiler, question.pins.msvc, question.inventory),
         compiler_conflicts(compiler), compiler_merits(compiler, question.inventory)});
  }
  std::ranges::stable_sort(candidates.toolkits, outranks, &ToolkitCandidate::merits);
  std::ranges::stable_sort(candidates.compilers, outranks, &CompilerCandidate::merits);
  return candidates;
}

Conflicts obstacles(const CompilerCandidate& compiler, const CudaToolkit& toolkit, const Question& question) {
  return compiler.conflicts.empty() ? pair_conflicts(toolkit, *compiler.installed, question)
                                    : compiler.conflicts;
}

Conflicts obstacles(const ToolkitCandidate& toolkit, const Candidates& candidates, const Question& question) {
  Conflicts first = toolkit.conflicts;
  for (const CompilerCandidate& compiler : candidates.compilers) {
    if (toolkit.conflicts.empty() && compiler.usable()) {
      Conflicts conflicts = obstacles(compiler, *toolkit.installed, question);
      if (conflicts.empty()) {
        return {};
      }
      if (first.empty()) {
        first = std::move(conflicts);
      }
    }
  }
  return first;
}

}  // namespace gpubuild
