#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/arch.h"
#include "model/compatibility.h"
#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "patch/script_flags.h"

namespace gpubuild::patch {
namespace {

// An option that names architectures, in the words first ... last.
struct ArchFlag {
  std::size_t first;
  std::size_t last;
  std::vector<int> archs;
  bool has_ptx;
};

std::vector<int> archs_named_in(std::string_view text) {
  std::vector<int> archs;
  for (const std::string_view part : split(text, "=,[]\"'\\")) {
    if (part.starts_with("sm_") || part.starts_with("compute_")) {
      archs.push_back(leading_int(after(part, "_")).value_or(0));
    }
  }
  // A variable may stand for any architecture.
  return std::ranges::count(archs, 0) > 0 ? std::vector<int>() : archs;
}

std::vector<ArchFlag> arch_flags(const std::vector<ScriptWord>& words) {
  static const std::set<std::string_view> options = {"-gencode",           "--generate-code", "-arch",
                                                     "--gpu-architecture", "-code",           "--gpu-code"};
  std::vector<ArchFlag> flags;
  for (std::size_t first = 0; first < words.size(); ++first) {
    const std::string_view option = before(words[first].text, "=");
    const std::size_t last = option == words[first].text ? first + 1 : first;
    if (options.contains(option) && last < words.size()) {
      const std::string_view value = words[last].text;
      const std::string_view code = value.contains("code=") ? value.substr(value.rfind("code=")) : value;
      flags.push_back(
          {first, last, archs_named_in(value), option.contains("arch") || code.contains("compute_")});
    }
  }
  return flags;
}

void mend_arch_lists(Job& job, bool whole) {
  const Source& source = job.source;
  const int oldest = compatibility().oldest_arch(job.tree.target().cuda);
  for (const Match& match : job.matches) {
    Span list = match.captures.contains("list") ? match.captures.at("list") : Span();
    Strings kept;
    bool has_dropped = false;
    for (int i = list.first; i < list.last; ++i) {
      const std::vector<std::string_view> entries = split(source.content(i), " ;");
      if (!std::ranges::all_of(entries,
                               [](std::string_view entry) { return Arch::parse(entry).has_value(); })) {
        list.last = i;
        break;
      }
      for (const std::string_view entry : entries) {
        has_dropped = has_dropped || Arch::parse(entry)->sm < oldest;
        if (Arch::parse(entry)->sm >= oldest) {
          kept.emplace_back(entry);
        }
      }
    }
    if (!has_dropped) {
      continue;
    }
    if (whole && (kept.empty() || source[match.span].contains("TORCH_CUDA_ARCH_LIST"))) {
      job.editor.remove(match.span);
      continue;
    }
    if (kept.empty()) {
      const Arch fallback{oldest};
      kept = {source[list].contains(".") ? fallback.dotted()
                                         : (source[list].contains("sm_") ? "sm_" : "") + fallback.code()};
    }
    const std::string_view quote = source.is_string(list.first) ? "\"" : "";
    job.editor.replace(list,
                       fmt::format("{0}{1}{0}", quote, join(kept, source[list].contains(";") ? ";" : " ")));
  }
}

}  // namespace

void change_flags(Job& job) {
  const std::vector<ScriptWord> words = script_words(job.source);
  std::vector<bool> removed(words.size());
  for (const auto& [old_flag, new_flag] : job.step.table) {
    const std::vector<std::string_view> globs = split(old_flag, " ");
    for (std::size_t first = 0; first + globs.size() <= words.size(); ++first) {
      const auto found = std::span(words).subspan(first, globs.size());
      if (!std::ranges::equal(globs, found, glob_matches, {}, &ScriptWord::text) ||
          !job.admits({.span = {found[0].token, found[0].token + 1}})) {
        continue;
      }
      std::fill_n(removed.begin() + static_cast<std::ptrdiff_t>(first), globs.size(), new_flag.empty());
      if (!new_flag.empty()) {
        job.editor.replace_bytes(found.back().begin, found.back().end(),
                                 replace_all(new_flag, "*", found.back().text));
      }
    }
  }
  remove_words(job.source, words, removed, job.editor);
}

// For PyTorch the whole list goes, since it ignores TORCH_CUDA_ARCH_LIST while any such option is left.
// Elsewhere each -gencode stands alone, and -arch and -code go together.
void remove_dropped_arch_flags(Job& job) {
  const std::vector<ScriptWord> words = script_words(job.source);
  const std::vector<ArchFlag> flags = arch_flags(words);
  const bool for_torch = job.source.language() == Language::Python && !job.tree.target().torch.empty();
  const auto unit_of = [&](const ArchFlag& flag) {
    const bool stands_alone = !for_torch && words[flag.first].text.contains("gen");
    return std::pair(words[flag.last].group, stands_alone ? flag.last : 0);
  };
  std::set<std::pair<int, std::size_t>> dropped;
  for (const ArchFlag& flag : flags) {
    if (!flag.archs.empty() &&
        std::ranges::min(flag.archs) < compatibility().oldest_arch(job.tree.target().cuda)) {
      dropped.insert(unit_of(flag));
    }
  }
  std::vector<bool> removed(words.size());
  for (const ArchFlag& flag : flags) {
    if (!flag.archs.empty() && dropped.contains(unit_of(flag))) {
      removed[flag.first] = removed[flag.last] = true;
    }
  }
  remove_words(job.source, words, removed, job.editor);
}

void add_ptx_to_arch_flags(Job& job) {
  constexpr int hopper = 90;
  const std::vector<ScriptWord> words = script_words(job.source);
  const std::vector<ArchFlag> flags = arch_flags(words);
  if (flags.empty() ||
      std::ranges::any_of(flags, [](const ArchFlag& flag) { return flag.has_ptx || flag.archs.empty(); })) {
    return;
  }
  const ArchFlag& newest =
      *std::ranges::max_element(flags, {}, [](const ArchFlag& flag) { return flag.archs.back(); });
  const ScriptWord& word = words[newest.last];
  const std::string code = fmt::format("sm_{}", newest.archs.back());
  if (newest.archs.back() < hopper &&
      newest.archs.back() >= compatibility().oldest_arch(job.tree.target().cuda) &&
      word.text.ends_with(",code=" + code)) {
    job.editor.replace_bytes(word.end() - code.size(), word.end(),
                             fmt::format("[{},compute_{}]", code, newest.archs.front()));
  }
}

void prune_arch_lists(Job& job) {
  mend_arch_lists(job, false);
}

void remove_arch_lists(Job& job) {
  mend_arch_lists(job, true);
}

}  // namespace gpubuild::patch
