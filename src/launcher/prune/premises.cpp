#include "launcher/prune/premises.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace gpubuild::prune {
namespace {

// As in `pack(push, 1)` or `unroll 4`: no word here could be a macro.
bool takes_only_numbers(std::string_view pragma) {
  static const Strings words{"pack", "push", "pop", "GCC", "unroll", "nounroll"};
  return std::ranges::all_of(split(pragma, " \t(),"), [](std::string_view word) {
    return is_digit(word.front()) || std::ranges::contains(words, word);
  });
}

}  // namespace

void check_compiles_as_its_source(std::string_view text, const IsLibrary& is_library) {
  const PruningFacts& facts = pruning_facts();
  std::string_view file;
  bool is_in_library = false;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with("# ") && line.size() > 2 && is_digit(line[2])) {
      if (const LineMarker marker(line); marker.file != file) {
        file = marker.file;
        is_in_library = is_library(file);
      }
    } else if (is_in_library) {
      continue;
    } else if (const std::string_view rest = trim(line); rest.starts_with("#pragma")) {
      const std::string_view pragma = trim(after(rest, "#pragma"));
      if (!starts_with_any(pragma, facts.preprocessed_pragmas) && !takes_only_numbers(pragma)) {
        throw Error(fmt::format("{} has `{}`, which may depend on macros or define some", file, rest));
      }
    } else if (contains_any(line, facts.column_readers)) {
      throw Error(fmt::format("{} may read the column of a call", file));
    }
  }
}

}  // namespace gpubuild::prune
