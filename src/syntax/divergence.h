#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "syntax/source.h"

// Whether all lanes of a warp get to a place in device code together. Judged from tokens, so whatever is not
// understood counts as differing between lanes.
namespace gpubuild {

using NameSet = std::set<std::string, std::less<>>;

// A function or a macro.
struct Routine {
  std::string name;
  Span head;
  Span body;
  bool is_kernel = false;
};

std::vector<Routine> routines_of(const Source& source);

// What the whole project says of its routines' names.
struct WarpFacts {
  NameSet shuffling;      // they reach an old warp intrinsic
  NameSet synchronizing;  // they reach any intrinsic or barrier that waits for other threads
  NameSet per_thread;     // they mention threadIdx
  NameSet heads;          // macros that stand for the head of an `if` or a loop
  NameSet jumping;        // macros that may leave a loop or a block unseen
  NameSet returning;      // macros that may return
};

bool is_old_warp_intrinsic(std::string_view word);
bool waits_for_other_threads(std::string_view word);

class Divergence {
 public:
  Divergence(const Source& source, const Routine& routine, const WarpFacts& facts);

  // Provided that the whole warp enters the routine: each lane either gets here with the others, or leaves
  // the kernel without waiting for them anywhere.
  bool whole_warp_reaches(int token) const;

 private:
  // An arm of an `if`, or the body of a loop or a switch.
  struct Control {
    Span condition;
    Span body;
    bool is_loop = false;
    bool is_opaque = false;  // a macro's loop, whose condition cannot be seen
  };

  int read_statement(int at, int depth);
  int read_arm(Control control, int depth);
  void find_varying_names();
  bool is_thread_index(Span span) const;
  int after_warp_number(int at, int end) const;
  bool varies(Span span) const;
  bool diverges(const Control& control) const;
  bool is_under_divergence(int token) const;
  bool is_skipped_by_a_jump(int token) const;
  bool is_evaluated_by_some(int token) const;
  bool others_only_leave(const Control& control) const;

  const Source& source_;
  const Routine& routine_;
  const WarpFacts& facts_;
  std::vector<Control> controls_;
  NameSet varying_;
  NameSet thread_indices_;  // variables that only ever hold one
  bool is_understood_ = true;
};

}  // namespace gpubuild
