#include "patch/rewriters/registry.h"

#include <algorithm>

#include "patch/job.h"

namespace gpubuild::patch {
namespace {

void declare(Job& job) {
  for (const Match& match : job.matches) {
    job.support(match.span.first);
  }
}

}  // namespace

const std::map<std::string_view, Rewriter>& rewriters() {
  static const std::map<std::string_view, Rewriter> table = {
      {"absolute-includes", make_includes_absolute},
      {"add-ptx", add_ptx_to_arch_flags},
      {"affinity", guard_affinity},
      {"append", append_helper},
      {"atomic-add", guard_atomic_add},
      {"declare", declare},
      {"define-constant", define_constant},
      {"device-constant", make_device_constant},
      {"device-property", query_device_property},
      {"dispatch-variable", unwrap_dispatch_variable},
      {"dropped-archs", remove_dropped_arch_flags},
      {"exec-locals", keep_exec_locals},
      {"extend-call", extend_call},
      {"flags", change_flags},
      {"functor-base", drop_functor_base},
      {"gpu-gate", open_gpu_gate},
      {"guard", guard_matches},
      {"header-for-name", include_header_for_name},
      {"implied-header", include_once_implied_header},
      {"lockstep", report_lockstep_exchanges},
      {"posix-header", guard_posix_header},
      {"prune-arch-list", prune_arch_lists},
      {"python-names", move_python_names},
      {"remove-arch-list", remove_arch_lists},
      {"same-integer-types", unify_integer_types},
      {"textures", port_textures},
      {"toolkit-path", unpin_toolkit_path},
      {"vla", replace_variable_array},
      {"warp-masks", add_warp_masks},
      {"widen-long", widen_long},
  };
  return table;
}

void guard_matches(Job& job) {
  if (job.source.text().contains(job.data("unless"))) {
    return;
  }
  std::vector<Span> spans;
  spans.reserve(job.matches.size());
  for (const Match& match : job.matches) {
    spans.push_back(match.span);
  }
  std::ranges::sort(spans, {}, &Span::first);
  for (std::size_t i = 0; i < spans.size();) {
    Span run = spans[i];
    for (++i; i < spans.size() && spans[i].first <= run.last + (job.source.is_end(run.last) ? 1 : 0); ++i) {
      run.last = spans[i].last;
    }
    job.editor.guard(run, job.data("condition"));
  }
}

void append_helper(Job& job) {
  const Source& source = job.source;
  for (const Match& match : job.matches) {
    const std::string line_start = "\n" + std::string(source.indentation(match.span.first));
    for (const std::string& helper : job.step.helpers) {
      job.editor.insert_after(match.span.last - 1, line_start + replace_all(trim(helper), "\n", line_start));
    }
  }
}

}  // namespace gpubuild::patch
