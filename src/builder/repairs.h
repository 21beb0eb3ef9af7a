#pragma once

#include <functional>
#include <optional>
#include <string>

#include "explain/explanation.h"
#include "patch/patch.h"

namespace gpubuild {

// Gives the compiler the last word on what `patch` left open and on what it did.
class Repairs {
 public:
  // Of the plan that has been applied; none under --no-patch.
  explicit Repairs(std::optional<patch::PatchPlan> applied) : applied_(std::move(applied)) {}

  // Makes the possible edits in the file of the first error, and those of the rules that the log names as
  // causes. Returns how many.
  std::size_t make_possible_edits(const Explanation& failure);

  // If the first error is on a line that was edited, restores that file and calls `builds`. The file stays so
  // if that passes, and the finding names it.
  std::optional<Finding> take_back(const Explanation& failure, const std::function<bool()>& builds) const;

 private:
  std::optional<patch::PatchPlan> applied_;
};

}  // namespace gpubuild
