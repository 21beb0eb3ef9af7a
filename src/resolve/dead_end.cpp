#include <fmt/format.h>

#include "base/lists.h"
#include "resolve/candidates.h"
#include "resolve/constraints.h"
#include "resolve/pins.h"
#include "resolve/remedies.h"
#include "resolve/windows/toolsets.h"

namespace gpubuild {
namespace {

template <typename List>
const typename List::value_type* best_pinned(const List& list) {
  const auto usable = std::ranges::find_if(list, [](const auto& candidate) { return candidate.usable(); });
  const auto whole = std::ranges::find_if(list, [](const auto& candidate) {
    return candidate.meets_pin && candidate.installed->problem.empty();
  });
  const auto pinned = std::ranges::find_if(list, [](const auto& candidate) { return candidate.meets_pin; });
  for (const auto& found : {usable, whole, pinned}) {
    if (found != list.end()) {
      return &*found;
    }
  }
  return nullptr;
}

template <typename List>
Conflict unmet_pin(std::string_view flag, const std::string& pin, const List& list, Part part) {
  Strings labels;
  for (const auto& candidate : list) {
    labels.push_back("installed: " + candidate.label);
  }
  return {"pin-not-met", part, fmt::format("{} {} matches nothing that is installed", flag, pin),
          labels.empty() ? "none is installed" : join(labels, "\n"),
          labels.empty() ? "" : fmt::format("give {} one of those, or leave it out", flag)};
}

class DeadEnd {
 public:
  DeadEnd(const Candidates& candidates, const Question& question)
      : candidates_(candidates),
        question_(question),
        toolkit_(best_pinned(candidates.toolkits)),
        compiler_(best_pinned(candidates.compilers)) {}

  Findings explain() const {
    Findings findings;
    for (const Conflict& conflict : conflicts()) {
      findings.push_back(
          {conflict.id, Severity::Error, conflict.reason, conflict.evidence, fix_for(conflict)});
    }
    return findings;
  }

 private:
  Conflicts conflicts() const {
    Conflicts found = machine_conflicts(question_);
    const Pins& pins = question_.pins;
    if (toolkit_ != nullptr) {
      append(found, toolkit_->conflicts);
    } else if (!pins.cuda.empty()) {
      found.push_back(unmet_pin("--cuda", pins.cuda, candidates_.toolkits, Part::Toolkit));
    } else {
      found.push_back(
          {"cuda-toolkit-not-found", Part::Toolkit, "no CUDA toolkit was found",
           std::string("there is no nvcc in CUDA_HOME, CUDA_PATH, PATH, a conda or Python environment or a "
                       "standard location") +
               (question_.torch != nullptr ? "\nthe CUDA runtime that comes with PyTorch has no compiler"
                                           : ""),
           "if one is installed, name it with --cuda ROOT"});
    }
    if (compiler_ != nullptr) {
      append(found, compiler_->conflicts);
    } else if (pins.pin_compiler()) {
      found.push_back(unmet_pin(pins.compiler_flag(), pins.msvc.empty() ? pins.host_compiler : pins.msvc,
                                candidates_.compilers, Part::Compiler));
    } else if (question_.inventory.os == Os::Windows) {
      found.push_back(no_toolset(question_.inventory));
    } else {
      found.push_back({"host-cxx-missing", Part::Compiler, "no C++ compiler was found",
                       "there is no g++ or clang++ in CUDAHOSTCXX, CXX, PATH or a standard location"});
    }
    if (toolkit_ != nullptr && toolkit_->usable() && compiler_ != nullptr && compiler_->usable()) {
      append(found, obstacles(*toolkit_, candidates_, question_));
    }
    return found;
  }

  // The smallest change of all: something that is installed works once a pin is dropped.
  std::string unpinning() const {
    for (const bool frees_toolkit : {false, true}) {
      for (const ToolkitCandidate& toolkit : candidates_.toolkits) {
        for (const CompilerCandidate& compiler : candidates_.compilers) {
          if (toolkit.meets_pin != frees_toolkit && compiler.meets_pin == frees_toolkit &&
              toolkit.conflicts.empty() && obstacles(compiler, *toolkit.installed, question_).empty()) {
            return fmt::format("leave out {}: {} works",
                               frees_toolkit ? "--cuda" : question_.pins.compiler_flag(),
                               frees_toolkit ? toolkit.label : compiler.label);
          }
        }
      }
    }
    return "";
  }

  std::string new_toolkit(const Conflict& conflict) const {
    const Inventory& inventory = question_.inventory;
    if (conflict.id == "pin-not-met") {
      std::string advice;
      for (const CudaRelease& release : compatibility().releases) {
        if (meets_pin(CudaToolkit{.version = release.cuda}, question_.pins.cuda)) {
          advice = toolkit_advice(release.cuda, inventory);
        }
      }
      return advice;
    }
    if (const std::optional<Version> cuda = toolkit_to_install(question_, false)) {
      return toolkit_advice(*cuda, inventory);
    }
    const std::optional<Version> cuda = toolkit_to_install(question_, true);
    if (!cuda || conflict.change != Part::Toolkit) {
      return "";
    }
    const bool compiler_reported = compiler_ == nullptr || !compiler_->usable();
    return toolkit_advice(*cuda, inventory) +
           (compiler_reported ? "" : "\nand " + compiler_advice({.version = *cuda}, question_));
  }

  std::string fix_for(const Conflict& conflict) const {
    const bool unmet = conflict.id == "pin-not-met";
    Strings ways{unmet ? conflict.other_fix : unpinning()};
    if (!unmet && !ways.front().empty()) {
      return ways.front();
    }
    if (conflict.change == Part::Compiler && !unmet) {
      const bool is_pair = compiler_ != nullptr && compiler_->usable();
      // Any g++ will do for a start, but a toolset is a large download that should be the right one.
      const bool fits_toolkit = is_pair || (question_.inventory.os == Os::Windows && toolkit_ != nullptr);
      ways.push_back(compiler_advice(fits_toolkit ? *toolkit_->installed : CudaToolkit(), question_));
      ways.push_back(is_pair ? new_toolkit(conflict) : "");
    } else if (conflict.change == Part::Toolkit) {
      ways.push_back(new_toolkit(conflict));
    }
    add_once(ways, conflict.other_fix);
    std::erase(ways, "");
    return ways.empty() ? "no CUDA release meets every limit here; see the other candidates with -v"
                        : join(ways, "\nor ");
  }

  const Candidates& candidates_;
  const Question& question_;
  const ToolkitCandidate* toolkit_;
  const CompilerCandidate* compiler_;
};

}  // namespace

Findings explain_dead_end(const Candidates& candidates, const Question& question) {
  return DeadEnd(candidates, question).explain();
}

}  // namespace gpubuild
