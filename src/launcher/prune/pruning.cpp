#include "launcher/prune/pruning.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "launcher/prune/reach.h"

namespace gpubuild::prune {
namespace {

std::string without_unneeded(std::string_view text, const Outline& outline, const Reach& reach,
                             std::size_t text_index) {
  const std::string hollow_body =
      fmt::format(R"( __asm__ __volatile__(".error \"{}\""); __builtin_trap(); )", hollow_function_called);
  std::string result;
  std::set<std::string_view> stand_ins;
  std::size_t done = 0;
  const auto copy_to = [&](std::size_t end) {
    result.append(text.substr(done, end - done));
    done = end;
  };
  const auto skip_to = [&](std::size_t end) {
    const auto lines = std::ranges::count(text.substr(done, end - done), '\n');
    result.append(static_cast<std::size_t>(lines), '\n');
    done = end;
  };
  const std::vector<Stretch>& directives = outline.code.standing_directives();
  auto directive = directives.begin();
  const auto replace = [&](Stretch gone, std::string_view replacement) {
    copy_to(gone.begin);
    for (; directive != directives.end() && directive->begin < gone.end; ++directive) {
      if (directive->begin >= done) {
        skip_to(directive->begin);
        copy_to(directive->end);
      }
    }
    skip_to(gone.end);
    result += replacement;
  };
  for (int index = 0; index < std::ssize(outline.entries); ++index) {
    const OutlineEntry& entry = outline.entries[index];
    if (!reach.is_needed({text_index, index})) {
      const bool stands_in = reach.is_named(entry) && stand_ins.insert(entry.stand_in).second;
      replace(outline.code.stretch(entry.begin, entry.end), stands_in ? entry.stand_in : "");
      index = entry.members_end - 1;
    } else if (entry.seldom_used_body >= 0) {
      replace(outline.code.stretch(entry.seldom_used_body + 1, entry.end - 1), hollow_body);
    }
  }
  copy_to(text.size());
  return result;
}

}  // namespace

Strings pruned(const Strings& texts, const IsLibrary& is_library, Bodies bodies) {
  Names names;
  std::vector<Outline> outlines;
  for (const std::string& text : texts) {
    outlines.push_back(outline_of(text, is_library, names));
  }
  if (bodies == Bodies::Kept || std::ranges::any_of(outlines, &Outline::calls_seldom_used)) {
    for (Outline& outline : outlines) {
      for (OutlineEntry& entry : outline.entries) {
        entry.seldom_used_body = -1;
      }
    }
  }
  const Reach reach(outlines, names);
  Strings results;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    results.push_back(without_unneeded(texts[index], outlines[index], reach, index));
  }
  return results;
}

}  // namespace gpubuild::prune
