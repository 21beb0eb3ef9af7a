#include "builder/repairs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "patch/journal.h"
#include "platform/log.h"

namespace gpubuild {
namespace {

// Compilers write `k.cu(12)` or `k.cu:12`, after a folder that need not be the project's name for it.
std::optional<int> line_named_in(std::string_view error, const std::string& file) {
  const std::string name = file_name(file);
  for (std::size_t at = error.find(name); at != std::string_view::npos; at = error.find(name, at + 1)) {
    const std::string_view rest = error.substr(at + name.size());
    if ((at == 0 || std::string_view("/\\ \n\"").contains(error[at - 1])) &&
        (rest.starts_with('(') || rest.starts_with(':'))) {
      return leading_int(rest.substr(1));
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t Repairs::make_possible_edits(const Explanation& failure) {
  if (!applied_) {
    return 0;
  }
  Strings& confirmed = applied_->options.confirmed;
  const std::size_t known = confirmed.size();
  for (const patch::Edit& edit : applied_->possible) {
    if (line_named_in(failure.first_error, edit.file)) {
      add_once(confirmed, edit.file);
    } else if (std::ranges::any_of(failure.findings,
                                   [&](const Finding& cause) { return cause.id.str() == edit.rule; })) {
      add_once(confirmed, edit.rule);
    }
  }
  if (confirmed.size() == known) {
    return 0;
  }
  const patch::PatchPlan more = plan_patch(applied_->project, applied_->target, applied_->options);
  apply_patch(more);
  applied_->possible = more.possible;
  return more.edits.size();
}

std::optional<Finding> Repairs::take_back(const Explanation& failure,
                                          const std::function<bool()>& builds) const {
  if (!applied_) {
    return std::nullopt;
  }
  const std::string& folder = applied_->project.folder;
  for (const patch::FileChange& change : applied_->changes) {
    const auto line = static_cast<std::size_t>(line_named_in(failure.first_error, change.path).value_or(0));
    const std::vector<std::string_view> lines = lines_of(*change.after);
    const patch::FileChange back{change.path, change.after, change.before};
    if (line == 0 || line > lines.size() ||
        std::ranges::contains(lines_of(*change.before), lines[line - 1]) ||
        !patch::Journal(folder).fits({back})) {
      continue;
    }
    log::progress(
        fmt::format("The error is on a repaired line; building again with {} as it was", change.path));
    patch::Journal(folder).apply({back});
    if (builds()) {
      return Finding{"repair-taken-back",
                     Severity::Warning,
                     "the file compiles only as it was, so its edits were taken back",
                     failure.first_error,
                     "nothing, for `build`; give `patch` --exclude " + quote_for_sh(change.path),
                     change.path};
    }
    patch::Journal(folder).apply({change});
    break;
  }
  return std::nullopt;
}

}  // namespace gpubuild
