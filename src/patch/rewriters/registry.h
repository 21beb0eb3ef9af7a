#pragma once

#include <map>
#include <string_view>

#include "patch/rules.h"

// The C++ that a rule can name. docs/writing-rules.md says what each one does.
namespace gpubuild::patch {

const std::map<std::string_view, Rewriter>& rewriters();
const std::map<std::string_view, MatchFilter>& match_filters();

void add_ptx_to_arch_flags(Job& job);
void add_warp_masks(Job& job);
void append_helper(Job& job);
void change_flags(Job& job);
void define_constant(Job& job);
void drop_functor_base(Job& job);
void extend_call(Job& job);
void guard_affinity(Job& job);
void guard_atomic_add(Job& job);
void guard_matches(Job& job);
void guard_posix_header(Job& job);
void include_header_for_name(Job& job);
void include_once_implied_header(Job& job);
void keep_exec_locals(Job& job);
void make_device_constant(Job& job);
void make_includes_absolute(Job& job);
void move_python_names(Job& job);
void open_gpu_gate(Job& job);
void port_textures(Job& job);
void prune_arch_lists(Job& job);
void query_device_property(Job& job);
void remove_arch_lists(Job& job);
void remove_dropped_arch_flags(Job& job);
void replace_variable_array(Job& job);
void report_lockstep_exchanges(Job& job);
void unify_integer_types(Job& job);
void unpin_toolkit_path(Job& job);
void unwrap_dispatch_variable(Job& job);
void widen_long(Job& job);

}  // namespace gpubuild::patch
