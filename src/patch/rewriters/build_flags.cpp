#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <span>

#include "base/arch.h"
#include "base/lists.h"
#include "model/compatibility.h"
#include "patch/flag_use.h"
#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "patch/script_flags.h"
#include "syntax/script.h"
#include "syntax/structure.h"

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

// The values of a dictionary are alternatives, unless its keys are PyTorch's for the compilers.
bool is_in_table(const Source& source, int index) {
  for (; source.language() == Language::Python && source.parent(index) >= 0; index = source.parent(index)) {
    if (source[source.parent(index)] == "{" && source[index - 1] == ":") {
      return !source.content(index - 2).contains("nvcc") && !source.content(index - 2).contains("args") &&
             source.content(index - 2) != "cxx";
    }
  }
  return false;
}

// The variable that a line of Make assigns; else empty.
std::string assigned_in_line(const Source& source, int index) {
  index = first_of_line(source, index);
  return std::string(source.language() == Language::Make && source.is_any(index + 1, {"=", ":=", "?="})
                         ? source[index]
                         : "");
}

// As `CUDA8_GENCODE` is, if only the arms for older toolkits use it.
bool is_used_only_by_version(const Source& source, const std::string& variable) {
  const std::vector<int>& uses = source.places_of("$(" + variable + ")");
  return !uses.empty() &&
         std::ranges::all_of(uses, [&](int use) { return source.branch_at(use).by_version; });
}

// What nvcc still makes of the `code` that the options name, as in "sm_80" and "compute_80".
Strings supported_code(const std::vector<ScriptWord>& words, const std::vector<ArchFlag>& flags, int oldest) {
  Strings code;
  for (const ArchFlag& flag : flags) {
    for (const std::string_view part : split(words[flag.last].text, "=,[]\"'\\")) {
      if (part.starts_with("sm_") && leading_int(after(part, "_")) >= oldest) {
        add_once(code, std::string(part));
      }
    }
  }
  return code;
}

// `arch=compute_70,code=sm_80` asks for 8.0, and only its PTX is gone.
void raise_virtual_arch(Job& job, const ScriptWord& value, const Strings& code) {
  const std::string lowest = "compute_" + std::string(after(code.front(), "_"));
  const std::size_t first = std::min(value.text.find("compute_"), value.text.find("sm_"));
  std::string text = value.text.substr(first).starts_with("sm_") ? join(code, ",") : lowest;
  if (value.text.contains(",code=")) {
    text = fmt::format("{},code={}", lowest, code.size() == 1 ? code.front() : "[" + join(code, ",") + "]");
  }
  job.editor.replace_bytes(value.begin + first, value.begin + value.text.find_last_not_of("\"'") + 1, text);
}

bool has_suffix(std::string_view text) {
  return std::ranges::adjacent_find(
             text, [](char a, char b) { return is_digit(a) && (b == 'a' || b == 'f'); }) != text.end();
}

void mend_arch_lists(Job& job, bool whole) {
  const Source& source = job.source;
  std::optional<Script> script;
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
    // An indexed list runs in step with another.
    const std::string name(source[source.language() == Language::CMake ? list.first - 1 : match.span.first]);
    const bool is_indexed =
        source.text().contains("(GET " + name + " ") ||
        (source.text().contains("$(word ") && source.text().contains(",$(" + name + "))"));
    if (!has_dropped || is_indexed) {
      continue;
    }
    // ARCH may be a word size, and SM a count.
    if (const std::string variable = assigned_in_line(source, list.first);
        !variable.empty() && !variable.contains("_") &&
        !(script ? *script : script.emplace(source.text(), source.language()))
             .reaches_arch_option(variable) &&
        !(script->uses_of(variable).empty() && job.may_edit(false))) {
      continue;
    }
    const bool is_read_later =
        source.language() == Language::Python &&
        std::ranges::any_of(std::views::iota(match.span.last, source.size()), [&](int i) {
          return source.content(i) == "TORCH_CUDA_ARCH_LIST" && source[i + 1] == "]" && source[i + 2] != "=";
        });
    if (whole && !is_read_later && !source.text().contains("${" + name + "}") &&
        (kept.empty() ||
         (source[match.span].contains("TORCH_CUDA_ARCH_LIST") && !has_suffix(source[list])))) {
      job.editor.remove(match.span);
      continue;
    }
    if (source[list].contains("-virtual") && !kept.empty() &&
        std::ranges::all_of(kept, [](const std::string& entry) { return entry.ends_with("-real"); })) {
      kept.insert(kept.begin(), fmt::format("{}-virtual", oldest));
    } else if (!kept.empty() && source[list].contains('#')) {
      for (int i = list.first; i < list.last; ++i) {
        if (const std::optional<Arch> arch = Arch::parse(source.content(i)); arch && arch->sm < oldest) {
          job.editor.remove({i, i + 1});
        }
      }
      continue;
    }
    if (kept.empty()) {
      const Arch fallback{oldest};
      kept = {source[list].contains(".") ? fallback.dotted()
                                         : (source[list].contains("sm_") ? "sm_" : "") + fallback.code()};
    }
    const std::string_view quote =
        source.is_string(list.first) ? source[list.last - 1].substr(source[list.last - 1].size() - 1) : "";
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
      if (!std::ranges::equal(globs, found, glob_matches, {}, &ScriptWord::text) || found.back().is_cut ||
          !job.admits({.span = {found[0].token, found[0].token + 1}})) {
        continue;
      }
      // `else NEW` removes the option, or gives NEW where it cannot go.
      const bool is_inspected = use_of_flag(job.source, found[0].token) == FlagUse::Inspected;
      const bool is_stuck = is_inspected || leaves_empty_string(job.source, found.front(), found.back());
      const std::string_view text = !new_flag.starts_with("else ")
                                        ? std::string_view(new_flag)
                                        : std::string_view(new_flag).substr(is_stuck ? 5 : new_flag.size());
      if (!job.may_edit(!is_inspected)) {
        continue;
      }
      if (!text.empty()) {
        job.editor.replace_bytes(found.back().begin, found.back().end(),
                                 replace_all(text, "*", found.back().text));
      } else if (job.may_edit(!is_stuck)) {
        std::fill_n(removed.begin() + static_cast<std::ptrdiff_t>(first), globs.size(), true);
      }
    }
  }
  remove_words(job.source, words, removed, job.editor);
}

// For PyTorch the whole list goes, since it ignores TORCH_CUDA_ARCH_LIST while any such option is left; but
// that would not bring back a suffix. Elsewhere each -gencode stands alone, and -arch and -code go together.
void remove_dropped_arch_flags(Job& job) {
  const Source& source = job.source;
  const std::vector<ScriptWord> words = script_words(source);
  const std::vector<ArchFlag> flags = arch_flags(words);
  const int oldest = compatibility().oldest_arch(job.tree.target().cuda);
  const bool for_torch = source.language() == Language::Python && !job.tree.target().torch.empty() &&
                         std::ranges::none_of(flags, [&](const ArchFlag& flag) {
                           return has_suffix(words[flag.last].text) ||
                                  use_of_flag(source, words[flag.last].token) != FlagUse::PassedOn;
                         });
  std::map<std::pair<int, std::size_t>, std::vector<ArchFlag>> units;
  for (const ArchFlag& flag : flags) {
    const bool stands_alone =
        (!for_torch && words[flag.first].text.contains("gen")) || is_in_table(source, words[flag.last].token);
    if (!flag.archs.empty()) {
      units[{words[flag.last].group, stands_alone ? flag.last : 0}].push_back(flag);
    }
  }
  std::vector<bool> removed(words.size());
  // Old PTX served the GPUs between those that the other options name, and nvcc's default no longer applies.
  const auto is_kept = [&](const ArchFlag& flag) {
    return !flag.archs.empty() && flag.archs.back() >= oldest;
  };
  bool needs_ptx = !for_torch && std::ranges::any_of(flags, is_kept) &&
                   std::ranges::none_of(flags, [&](const ArchFlag& flag) {
                     return is_kept(flag) && flag.has_ptx && flag.archs[0] == oldest;
                   });
  for (const auto& [key, unit] : units) {
    const auto dropped = std::ranges::find_if(
        unit, [&](const ArchFlag& flag) { return std::ranges::min(flag.archs) < oldest; });
    if (dropped == unit.end()) {
      continue;
    }
    const int token = words[dropped->last].token;
    if (is_in_table(source, token) || !job.admits({.span = {token, token + 1}})) {
      continue;
    }
    // A cubin is for one architecture, which its name or its loader may tell.
    const std::string_view line = source[Span{first_of_line(source, token), source.line_end(token)}];
    if (std::ranges::any_of(unit, [&](const ArchFlag& flag) { return words[flag.last].is_cut; }) ||
        (source.language() == Language::Make && line.contains("-cubin"))) {
      job.report({token, token + 1});
      continue;
    }
    const Strings code = for_torch ? Strings() : supported_code(words, unit, oldest);
    if (!job.may_edit(use_of_flag(source, token) != FlagUse::Inspected &&
                      !is_used_only_by_version(source, assigned_in_line(source, token)) &&
                      !leaves_empty_string(source, words[unit.front().first], words[unit.back().last]))) {
      continue;
    }
    if (code.empty() && needs_ptx && unit.size() == 1 && unit[0].has_ptx &&
        !words[unit[0].last].text.contains('$')) {
      const bool is_gencode = words[unit[0].first].text.contains("gen");
      raise_virtual_arch(job, words[unit[0].last],
                         {fmt::format("{}_{}", is_gencode ? "compute" : "sm", oldest)});
      needs_ptx = false;
      continue;
    }
    for (const ArchFlag& flag : unit) {
      const bool is_old = std::ranges::min(flag.archs) < oldest;
      if (code.empty() || (is_old && words[flag.last].text.ends_with(fmt::format("sm_{}", flag.archs[0])) &&
                           flag.archs.size() == 1)) {
        removed[flag.first] = removed[flag.last] = true;
      } else if (is_old) {
        raise_virtual_arch(job, words[flag.last], code);
      }
    }
  }
  remove_words(source, words, removed, job.editor);
}

void add_ptx_to_arch_flags(Job& job) {
  constexpr int hopper = 90;
  const std::vector<ScriptWord> words = script_words(job.source);
  const std::vector<ArchFlag> flags = arch_flags(words);
  if (flags.empty() || job.source.text().contains("cubin") ||
      std::ranges::any_of(flags, [](const ArchFlag& flag) { return flag.has_ptx || flag.archs.empty(); })) {
    return;
  }
  const ArchFlag& newest =
      *std::ranges::max_element(flags, {}, [](const ArchFlag& flag) { return flag.archs.back(); });
  const ScriptWord& word = words[newest.last];
  const std::string code = fmt::format("sm_{}", newest.archs.back());
  if (newest.archs.back() < hopper &&
      newest.archs.back() >= compatibility().oldest_arch(job.tree.target().cuda) &&
      word.text.ends_with(",code=" + code) &&
      job.may_edit(use_of_flag(job.source, word.token) != FlagUse::Inspected)) {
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
