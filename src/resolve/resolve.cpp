#include "resolve/resolve.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "resolve/candidates.h"
#include "resolve/constraints.h"
#include "resolve/windows/choices.h"

namespace gpubuild {
namespace {

const Torch* torch_to_match(const Inventory& inventory, const Project& project) {
  const bool is_cuda_build =
      inventory.python && inventory.python->torch && !inventory.python->torch->cuda.empty();
  return is_cuda_build && project.torch != TorchUse::Unused ? &*inventory.python->torch : nullptr;
}

// The compiler that a build by hand would use stays in charge of all but nvcc's work, unless its C++ library
// is the older one. PyTorch's builder takes a single compiler, and a flag names the one for everything.
const CompilerCandidate* users_own_compiler(const Candidates& candidates, const CompilerCandidate& host,
                                            const Question& question) {
  if (question.inventory.os != Os::Linux || question.torch != nullptr || question.pins.pin_compiler()) {
    return nullptr;
  }
  for (const char* origin : {"CXX", "CC", origin_default}) {
    for (const CompilerCandidate& own : candidates.compilers) {
      if (own.usable() && std::ranges::contains(own.installed->origins, origin)) {
        const bool serves = &own != &host && own.installed->libstdcxx &&
                            own.installed->libstdcxx >= host.installed->libstdcxx &&
                            profile_conflicts(*own.installed, question).empty();
        return serves ? &own : nullptr;
      }
    }
  }
  return nullptr;
}

std::optional<Pair> best_pair(const Candidates& candidates, const Question& question) {
  for (const ToolkitCandidate& toolkit : candidates.toolkits) {
    for (const CompilerCandidate& compiler : candidates.compilers) {
      if (toolkit.usable() && compiler.usable() &&
          obstacles(compiler, *toolkit.installed, question).empty()) {
        return Pair{&toolkit, &compiler, users_own_compiler(candidates, compiler, question)};
      }
    }
  }
  return std::nullopt;
}

template <typename Installed>
void reject(const Candidate<Installed>& candidate, const Candidate<Installed>* winner,
            const Conflicts& conflicts, std::string_view flag, std::vector<Rejection>& rejected) {
  if (!candidate.meets_pin) {
    rejected.push_back({candidate.label, fmt::format("does not match {}", flag)});
  } else if (!conflicts.empty()) {
    rejected.push_back({candidate.label, conflicts.front().reason});
  } else if (winner != nullptr && winner != &candidate) {
    rejected.push_back({candidate.label, why_it_lost(candidate.merits, winner->merits)});
  }
}

std::vector<Rejection> rejections(const Candidates& candidates, const Pair& chosen,
                                  const Question& question) {
  std::vector<Rejection> rejected;
  for (const ToolkitCandidate& toolkit : candidates.toolkits) {
    reject(toolkit, chosen.toolkit, obstacles(toolkit, candidates, question), "--cuda", rejected);
  }
  const auto usable = std::ranges::find_if(candidates.toolkits, &ToolkitCandidate::usable);
  const ToolkitCandidate* nearest = usable != candidates.toolkits.end() ? &*usable : nullptr;
  const ToolkitCandidate* partner = chosen.toolkit != nullptr ? chosen.toolkit : nearest;
  for (const CompilerCandidate& compiler : candidates.compilers) {
    reject(compiler, chosen.compiler,
           partner != nullptr ? obstacles(compiler, *partner->installed, question) : compiler.conflicts,
           question.pins.compiler_flag(), rejected);
  }
  return rejected;
}

// What a build would use without the settings, when that cannot work.
Findings unusable_defaults(const Candidates& candidates, const Pair& chosen, const Question& question) {
  Findings findings;
  const auto note = [&](const auto& candidate, const Conflicts& conflicts, std::string_view what) {
    if (is_default(candidate.installed->origins) && candidate.meets_pin && !conflicts.empty()) {
      findings.push_back({conflicts.front().id, Severity::Note,
                          fmt::format("{} is passed over: {}", what, conflicts.front().reason),
                          conflicts.front().evidence,
                          "build with `gpubuild build`, `gpubuild run` or the settings of `gpubuild env`"});
      findings.back().is_handled = true;
    }
  };
  for (const ToolkitCandidate& toolkit : candidates.toolkits) {
    note(toolkit, obstacles(toolkit, candidates, question), "the nvcc on PATH");
  }
  for (const CompilerCandidate& compiler : candidates.compilers) {
    note(compiler, obstacles(compiler, *chosen.toolkit->installed, question),
         chosen.cxx == &compiler ? "for nvcc, the default compiler" : "the default compiler");
  }
  return findings;
}

Findings remarks(const Candidates& candidates, const Pair& chosen, const Question& question) {
  Findings findings = replaced_variables(candidates, chosen, question);
  for (const Finding& note : unusable_defaults(candidates, chosen, question)) {
    if (!has_finding(findings, note.id)) {
      findings.push_back(note);
    }
  }
  append(findings, chosen.toolkit->targets.warnings);
  return findings;
}

Resolution answer(const Question& question) {
  const Candidates candidates = judge_candidates(question);
  const std::optional<Pair> chosen = best_pair(candidates, question);
  Resolution resolution{.rejected = rejections(candidates, chosen.value_or(Pair()), question)};
  if (!chosen || !machine_conflicts(question).empty()) {
    resolution.findings = explain_dead_end(candidates, question);
    return resolution;
  }
  const std::optional<Python>& python = question.inventory.python;
  resolution.toolchain = {.os = question.inventory.os,
                          .cuda = *chosen->toolkit->installed,
                          .host = *chosen->compiler->installed,
                          .archs = chosen->toolkit->targets.archs,
                          .archs_origin = chosen->toolkit->targets.origin,
                          .archs_are_guessed = chosen->toolkit->targets.is_guess,
                          .python = python && python->problem.empty() ? python : std::nullopt,
                          .torch = question.torch != nullptr ? python->torch : std::nullopt};
  if (chosen->cxx != nullptr) {
    resolution.toolchain->cxx = *chosen->cxx->installed;
  }
  resolution.findings = remarks(candidates, *chosen, question);
  if (question.inventory.os == Os::Windows) {
    complete_for_windows(resolution, question);
  }
  return resolution;
}

}  // namespace

Resolution resolve(const Inventory& inventory, const Project& project, const Pins& pins) {
  const Torch* torch = torch_to_match(inventory, project);
  Resolution resolution = answer({inventory, project, pins, torch});
  if (resolution.toolchain || torch == nullptr || project.torch != TorchUse::Preferred) {
    return resolution;
  }
  Resolution without_torch = answer({inventory, project, pins, nullptr});
  if (!without_torch.toolchain) {
    return resolution;
  }
  for (Finding& finding : resolution.findings) {
    finding.severity = Severity::Warning;
    finding.message = "PyTorch extensions will not build: " + finding.message;
    without_torch.findings.push_back(finding);
  }
  return without_torch;
}

}  // namespace gpubuild
