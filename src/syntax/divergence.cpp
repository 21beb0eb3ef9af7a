#include "syntax/divergence.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.h"
#include "syntax/structure.h"

namespace gpubuild {
namespace {

// The analysis is quadratic in a routine's length.
constexpr int longest_routine = 20000;

bool holds(Span span, int token) {
  return token >= span.first && token < span.last;
}

bool any_word(const Source& source, Span span, const std::function<bool(std::string_view)>& test) {
  for (int i = span.first; i < span.last; ++i) {
    if (source.is_word(i) && test(source[i])) {
      return true;
    }
  }
  return false;
}

// The '(' of a function's parameters, or -1.
int parameter_list(const Source& source, Span head) {
  for (int i = head.first; i < head.last; i = source.next(i)) {
    if (source[i] == "(" && !source[i - 1].starts_with("__launch_bounds") &&
        !source.is_any(i - 1, {"__attribute__", "__declspec", "decltype", "C10_LAUNCH_BOUNDS_1"})) {
      return i;
    }
  }
  return -1;
}

bool is_assignment(const Source& source, int at) {
  return source.is_any(at, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

int expression_end(const Source& source, int at) {
  while (!source.is_any(at, {";", ","}) && !source.closes(at) && !source.is_end(at)) {
    at = source.next(at);
  }
  return at;
}

bool is_warp_size(const Source& source, int at) {
  return source.is_any(
      at, {"32", "32u", "warpSize", "warp_size", "WARP_SIZE", "WARPSIZE", "C10_WARP_SIZE", "kWarpSize"});
}

}  // namespace

bool is_old_warp_intrinsic(std::string_view word) {
  return std::ranges::contains(std::to_array<std::string_view>({"__shfl", "__shfl_up", "__shfl_down",
                                                                "__shfl_xor", "__any", "__all", "__ballot"}),
                               word);
}

bool waits_for_other_threads(std::string_view word) {
  return is_old_warp_intrinsic(word) || word.contains("sync") || word == "cub" || word.starts_with("Block") ||
         word.starts_with("Warp") || word == "while";
}

std::vector<Routine> routines_of(const Source& source) {
  std::vector<Routine> routines;
  for (int i = 0; i < source.size(); ++i) {
    if (source.reads(i, {"#", "define"})) {
      Span body{i + 3, source.line_end(i)};
      while (body.first < body.last && source.token(body.first).place != TokenPlace::Macro) {
        ++body.first;
      }
      routines.push_back({std::string(source[i + 2]), {i + 2, body.first}, body});
      i = body.last;
    } else if (source[i] == "{" && source.partner(i) > i && function_body(source, i + 1) == i) {
      const Span head{statement_start(source, i), i};
      routines.push_back(
          {std::string(source[parameter_list(source, head) - 1]),
           head,
           {i + 1, source.partner(i)},
           any_word(source, head, [](std::string_view word) { return word == "__global__"; })});
    }
  }
  return routines;
}

Divergence::Divergence(const Source& source, const Routine& routine, const WarpFacts& facts)
    : source_(source),
      routine_(routine),
      facts_(facts),
      is_understood_(routine.body.size() <= longest_routine &&
                     !any_word(source, routine.body, [&](std::string_view word) {
                       return facts.jumping.contains(word) ||
                              (!routine.is_kernel && facts.returning.contains(word));
                     })) {
  for (int at = routine.body.first; is_understood_ && at < routine.body.last;) {
    at = read_statement(at, 0);
  }
  if (is_understood_) {
    find_varying_names();
  }
}

// Returns where the next statement starts.
int Divergence::read_statement(int at, int depth) {
  const int limit = routine_.body.last;
  while (at < limit && source_[at] == "#") {
    at = source_.line_end(at) + 1;
  }
  is_understood_ &= depth < Source::nesting_limit && source_[at] != "goto";
  if (at >= limit || !is_understood_) {
    return limit;
  }
  if (source_.closes(at)) {
    return at + (depth == 0 ? 1 : 0);
  }
  if (source_[at] == "{") {
    for (int inner = at + 1; inner < source_.partner(at) && !source_.closes(inner);) {
      inner = read_statement(inner, depth + 1);
    }
    return source_.next(at);
  }
  if (source_[at] == "do") {
    const std::size_t index = controls_.size();
    const int end = read_arm({.body = {at + 1}, .is_loop = true}, depth);
    controls_[index].condition = {end + 2, source_.partner(end + 1)};
    return source_.next(end + 1) + 1;
  }
  const int open = at + (source_[at + 1] == "constexpr" ? 2 : 1);
  const bool is_keyword = source_.is_any(at, {"if", "for", "while", "switch"});
  const bool is_head = facts_.heads.contains(source_[at]);
  if (source_.is_word(at) && source_[open] != "(" && (is_head || source_[open] == "{")) {
    return read_arm({{open, open}, {open}, true, true}, depth);
  }
  if (source_.is_word(at) && source_[open] == "(" &&
      (is_keyword || is_head || source_[source_.next(open)] == "{")) {
    Control control{{open + 1, source_.partner(open)},
                    {source_.next(open)},
                    !source_.is_any(at, {"if", "switch"}),
                    !is_keyword};
    const int end = read_arm(control, depth);
    control.body = {end + 1};
    return source_[at] == "if" && source_[end] == "else" ? read_arm(control, depth) : end;
  }
  const bool is_label = source_.is_any(at, {"case", "default"});
  while (at < limit && source_[at] != (is_label ? ":" : ";") && !source_.closes(at)) {
    at = source_.next(at);
  }
  return source_.closes(at) ? at : at + 1;
}

int Divergence::read_arm(Control control, int depth) {
  const std::size_t index = controls_.size();
  controls_.push_back(control);
  const int end = read_statement(control.body.first, depth + 1);
  controls_[index].body.last = end;
  return end;
}

// A kernel's arguments are the same for every thread. Anything else varies once it is given a value that
// does, is given one under a condition that does, or is handed to a function that may change it.
void Divergence::find_varying_names() {
  const int parameters = parameter_list(source_, routine_.head);
  NameSet arguments;
  for (const Span parameter : parameters < 0 ? std::vector<Span>() : source_.arguments(parameters)) {
    int name = parameter.first;
    while (name + 1 < parameter.last && !source_.is_any(name + 1, {"=", "["})) {
      ++name;
    }
    (routine_.is_kernel ? arguments : varying_).emplace(source_[name]);
  }
  struct Write {
    int name;
    Span value;
  };
  std::vector<Write> writes;
  std::map<std::string_view, int> counts;
  for (int i = routine_.body.first; i < routine_.body.last; ++i) {
    const int callee = source_.parent(i) - 1;
    if (source_.is_word(i) && source_[i + 1] == "." && source_[i + 3] == "(" &&
        starts_statement(source_, i)) {
      varying_.emplace(source_[i]);  // a method that is called for its effect
    }
    if (is_assignment(source_, i) || source_.is_any(i, {"++", "--"})) {
      const int start = operand_start(source_, i);
      const int name = start < i ? start : i + 1;
      writes.push_back({name, {i + 1, is_assignment(source_, i) ? expression_end(source_, i + 1) : i + 1}});
      ++counts[source_[name]];
    } else if (source_.is_word(i) && source_.is_any(i - 1, {"(", ",", "&"}) &&
               source_.is_any(i + 1, {")", ","}) && source_[callee + 1] == "(" &&
               (source_.is_word(callee) || source_.is_string(callee)) &&
               !source_.is_any(callee, {"if", "for", "while", "switch", "min", "max", "sizeof"}) &&
               !source_[callee].starts_with("__") && !facts_.shuffling.contains(source_[callee]) &&
               !arguments.contains(source_[i]) && source_[i] != to_upper(source_[i]) &&
               !is_warp_size(source_, i)) {
      varying_.emplace(source_[i]);
    } else if (source_.is_any(i - 1, {"int", "unsigned", "auto", "size_t", "bool"}) && source_.is_word(i) &&
               source_.is_any(i + 1, {"(", "{"})) {
      writes.push_back({i, {i + 2, source_.partner(i + 1)}});
    }
  }
  for (const Write& write : writes) {
    if (counts[source_[write.name]] == 1 && is_thread_index(write.value)) {
      thread_indices_.emplace(source_[write.name]);
    }
  }
  // Lanes that take one branch agree on a variable that lives only there.
  const auto is_declared = [&](int name) { return source_.is_word(name - 1) && source_[name - 1] != "else"; };
  for (std::size_t known = std::string::npos; std::exchange(known, varying_.size()) != varying_.size();) {
    for (const Write& write : writes) {
      if (!varying_.contains(source_[write.name]) &&
          (varies(write.value) || (!is_declared(write.name) && is_under_divergence(write.name) &&
                                   source_[source_.parent(write.name) - 1] != "for"))) {
        varying_.emplace(source_[write.name]);
      }
    }
  }
}

// One that counts up through each warp from a multiple of 32.
bool Divergence::is_thread_index(Span span) const {
  std::string text;
  for (int i = span.first; i < span.last; ++i) {
    text += source_.is_any(i, {"(", ")"}) ? "" : source_[i];
  }
  return thread_indices_.contains(text) ||
         std::ranges::contains(
             std::to_array<std::string_view>(
                 {"threadIdx.x", "blockIdx.x*blockDim.x+threadIdx.x", "blockDim.x*blockIdx.x+threadIdx.x",
                  "threadIdx.x+blockIdx.x*blockDim.x", "threadIdx.x+blockDim.x*blockIdx.x"}),
             text);
}

// `tid / 32`, `tid >> 5` and `tid < 32` are the same in all of a warp's lanes. Returns `at` for anything
// else.
int Divergence::after_warp_number(int at, int end) const {
  const int sign = source_.reads(at, {"threadIdx", "."}) ? at + 3 : source_.next(at);
  const int number = source_.reads(sign, {">", ">"}) ? sign + 2 : sign + 1;
  if (number >= end || source_.is_any(at - 1, {"*", "/", "%", "+", "-", "&", "^", "."}) ||
      !is_thread_index({at, sign})) {
    return at;
  }
  const bool shifts = (number == sign + 2 || source_[sign] == ">>") && source_[number] == "5";
  const bool compares =
      source_.is_any(sign, {"<", ">="}) && source_.is_any(number + 1, {")", "&&", "||", ";", "?"});
  return shifts || (is_warp_size(source_, number) && (source_[sign] == "/" || compares)) ? number + 1 : at;
}

bool Divergence::varies(Span span) const {
  const bool is_member =
      source_.parent(routine_.head.first) >= 0 && !is_at_namespace_scope(source_, routine_.head.first);
  for (int i = span.first; i < span.last; ++i) {
    if (const int end = after_warp_number(i, span.last); end > i) {
      i = end - 1;
    } else if (source_.is_any(i, {"__any", "__all", "__ballot", "__any_sync", "__all_sync", "__ballot_sync",
                                  "sizeof"})) {
      i = source_.next(i + 1) - 1;
    } else if (source_.is_word(i) && !(source_[i - 1] == "." && source_[i + 1] != "(")) {
      const std::string_view word = source_[i];
      const bool is_call =
          source_[i + 1] == "(" && !source_.is_any(i, {"min", "max", "int", "__ffs", "__popc"});
      // A member function sees its object's variables, which are usually one thread's.
      const bool may_be_field = is_member && word != to_upper(word) && !is_warp_size(source_, i) &&
                                !source_.is_any(i, {"int", "unsigned", "blockDim", "blockIdx", "gridDim"}) &&
                                std::ranges::none_of(uses_of(source_, word, {routine_.head.first, i + 1}),
                                                     [&](int use) { return source_.is_word(use - 1); });
      if (word == "threadIdx" || is_call || may_be_field || varying_.contains(word) ||
          facts_.per_thread.contains(word)) {
        return true;
      }
    }
  }
  return false;
}

// CUDA allows a block's barrier only under conditions that the whole block agrees on.
bool Divergence::diverges(const Control& control) const {
  const auto is_nested = [&](int barrier) {
    return std::ranges::any_of(controls_, [&](const Control& inner) {
      return inner.body.first > control.body.first && holds(inner.body, barrier);
    });
  };
  return (control.is_opaque || varies(control.condition)) &&
         std::ranges::all_of(uses_of(source_, "__syncthreads", control.body), is_nested);
}

bool Divergence::is_under_divergence(int token) const {
  return std::ranges::any_of(
      controls_, [&](const Control& control) { return holds(control.body, token) && diverges(control); });
}

bool Divergence::is_skipped_by_a_jump(int token) const {
  for (int jump = routine_.body.first; jump < routine_.body.last; ++jump) {
    const bool returns = source_[jump] == "return" && !routine_.is_kernel;
    if (!returns && !source_.is_any(jump, {"break", "continue"})) {
      continue;
    }
    // The innermost loop or switch that the jump leaves, and whether only some of its lanes take it.
    bool only_some = false;
    Span skipped{jump, routine_.body.last};
    for (const Control& control : controls_) {
      const bool is_switch = source_[control.condition.first - 2] == "switch" && source_[jump] == "break";
      if (!holds(control.body, jump)) {
        continue;
      }
      if (!returns && (control.is_loop || is_switch)) {
        skipped = control.body;
        only_some = false;
      } else {
        skipped.first = control.is_loop ? std::min(skipped.first, control.body.first) : skipped.first;
        only_some |= diverges(control);
      }
    }
    // A `return` whose value holds the token does not skip it.
    if (only_some && holds(skipped, token) &&
        (!returns || token <= jump || token >= expression_end(source_, jump))) {
      return true;
    }
  }
  return false;
}

// On the right of ?, && or ||, or in a lambda.
bool Divergence::is_evaluated_by_some(int token) const {
  for (int inner = token; inner >= routine_.body.first; inner = source_.parent(inner)) {
    if (source_[inner] == "{" &&
        (source_[inner - 1] == "]" || source_.is_any(source_.partner(inner - 1) - 1, {"]", "__device__"}))) {
      return true;
    }
    int start = std::max(source_.parent(inner) + 1, routine_.body.first);
    for (int i = start; i < inner; i = source_.next(i)) {
      if (source_.is_any(i, {";", ",", "{", "return"}) || is_assignment(source_, i)) {
        start = source_.next(i);
      } else if (source_.is_any(i, {"?", "&&", "||"}) && expression_end(source_, i) > inner &&
                 varies({start, i})) {
        return true;
      }
    }
  }
  return false;
}

// A lane that has left the kernel is no longer waited for, whatever the mask says.
bool Divergence::others_only_leave(const Control& control) const {
  const auto comes_round = [&](const Control& outer) {
    return outer.is_loop && &outer != &control && holds(outer.body, control.body.first);
  };
  const auto waits = [&](std::string_view word) {
    return waits_for_other_threads(word) || facts_.synchronizing.contains(word);
  };
  // The other arms of the same `if` or `switch` run beside this one.
  const bool is_switch = source_[control.condition.first - 2] == "switch";
  return routine_.is_kernel && !is_switch && std::ranges::none_of(controls_, comes_round) &&
         !any_word(source_, {control.body.last, routine_.body.last}, waits) &&
         !any_word(source_, {control.condition.last, control.body.first}, waits);
}

bool Divergence::whole_warp_reaches(int token) const {
  return is_understood_ && !is_evaluated_by_some(token) && !is_skipped_by_a_jump(token) &&
         std::ranges::none_of(controls_, [&](const Control& control) {
           const bool governs =
               holds(control.body, token) || (control.is_loop && holds(control.condition, token));
           return governs && diverges(control) && !others_only_leave(control);
         });
}

}  // namespace gpubuild
