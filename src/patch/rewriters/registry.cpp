#include "patch/rewriters/registry.h"

#include "patch/branches.h"
#include "patch/job.h"
#include "patch/syntax.h"

namespace gpubuild {
namespace {

bool is_statement(const Source& source, const Match& match) {
  return starts_statement(source, match.span.first) &&
         (source.language() != Language::Python || source.is_end(match.span.last));
}

bool is_name_unused(const Source& source, const Match& match) {
  const auto name = match.captures.find("name");
  if (name == match.captures.end()) {
    return false;
  }
  const std::string_view spelling = source[name->second];
  if (source.language() == Language::Python) {
    return uses_of(source, spelling, {0, source.size()}).size() == 1;
  }
  const Span scope = scope_after(source, name->second.first);
  for (int i = scope.first; i < scope.last; ++i) {
    if (source[i] == spelling && !is_qualified(source, i)) {
      return false;
    }
  }
  return true;
}

bool is_not_member(const Source& source, const Match& match) {
  return is_at_namespace_scope(source, match.span.first) || function_body(source, match.span.first) >= 0;
}

void declare(Job& job) {
  for (const Match& match : job.matches) {
    job.support(match.span.first);
  }
}

}  // namespace

const std::map<std::string_view, Rewriter>& rewriters() {
  static const std::map<std::string_view, Rewriter> table = {
      {"declare", declare},
      {"flags", change_flags},
      {"dropped-archs", remove_dropped_arch_flags},
      {"add-ptx", add_ptx_to_arch_flags},
      {"prune-arch-list", prune_arch_lists},
      {"remove-arch-list", remove_arch_lists},
      {"toolkit-path", unpin_toolkit_path},
      {"gpu-gate", open_gpu_gate},
      {"absolute-includes", make_includes_absolute},
      {"exec-locals", keep_exec_locals},
      {"extend-call", extend_call},
      {"device-property", query_device_property},
      {"functor-base", drop_functor_base},
      {"atomic-add", guard_atomic_add},
      {"dispatch-variable", unwrap_dispatch_variable},
      {"python-names", move_python_names},
      {"same-integer-types", unify_integer_types},
  };
  return table;
}

const std::map<std::string_view, MatchFilter>& match_filters() {
  static const std::map<std::string_view, MatchFilter> table = {
      {"statement", is_statement},
      {"body",
       [](const Source& s, const Match& m) {
         return s.token(m.span.first).place == TokenPlace::Macro || function_body(s, m.span.first) >= 0;
       }},
      {"not-member", is_not_member},
      {"unused", is_name_unused},
      {"function", [](const Source& s, const Match& m) { return function_body(s, m.span.first) >= 0; }},
      {"namespace", [](const Source& s, const Match& m) { return is_at_namespace_scope(s, m.span.first); }},
      {"unguarded", [](const Source& s, const Match& m) { return !is_guarded(s, m.span.first); }},
      {"sm70", [](const Source& s,
                  const Match& m) { return (s.branch_at(m.span.first).passes & passes_from(70)) != 0; }},
  };
  return table;
}

}  // namespace gpubuild
