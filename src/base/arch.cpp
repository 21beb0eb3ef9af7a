#include "base/arch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace gpubuild {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool present = text.starts_with(prefix);
  text.remove_prefix(present ? prefix.size() : 0);
  return present;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  const bool present = text.ends_with(suffix);
  text.remove_suffix(present ? suffix.size() : 0);
  return present;
}

}  // namespace

std::optional<Arch> Arch::parse(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  text = lower;
  Arch arch;
  take_prefix(text, "sm_");
  take_suffix(text, "-real");
  arch.ptx = take_suffix(text, "+ptx") || take_suffix(text, "-virtual");
  arch.ptx = take_prefix(text, "compute_") || arch.ptx;
  for (const char* suffix : {"a", "f"}) {
    if (arch.suffix.empty() && take_suffix(text, suffix)) {
      arch.suffix = suffix;
    }
  }
  std::string digits(text);
  if (digits.size() > 2 && digits[digits.size() - 2] == '.') {
    digits.erase(digits.size() - 2, 1);
  }
  arch.sm = parse_int(digits).value_or(0);
  return arch.sm >= 20 && arch.sm < 1000 ? std::optional(arch) : std::nullopt;
}

std::string Arch::dotted() const {
  return fmt::format("{}.{}{}", sm / 10, sm % 10, suffix);
}
std::string Arch::code() const {
  return std::to_string(sm) + suffix;
}
std::string Arch::str() const {
  return dotted() + (ptx ? "+PTX" : "");
}

bool Arch::runs_natively_on(int gpu_sm) const {
  return suffix == "a" ? sm == gpu_sm : sm / 10 == gpu_sm / 10 && sm <= gpu_sm;
}

bool Arch::runs_on(int gpu_sm) const {
  return runs_natively_on(gpu_sm) || (ptx && suffix.empty() && sm <= gpu_sm);
}

Archs normalized(Archs archs) {
  std::ranges::sort(archs);
  Archs merged;
  for (const Arch& arch : archs) {
    if (!merged.empty() && merged.back().code() == arch.code()) {
      merged.pop_back();  // the entry with PTX sorts last
    }
    merged.push_back(arch);
  }
  return merged;
}

std::optional<Archs> parse_archs(std::string_view text) {
  Archs archs;
  for (std::string_view entry : split(text, ",; \t")) {
    const std::optional<Arch> arch = Arch::parse(entry);
    if (!arch) {
      return std::nullopt;
    }
    archs.push_back(*arch);
  }
  return archs.empty() ? std::nullopt : std::optional(normalized(archs));
}

std::string describe(const Archs& archs, std::string_view separator) {
  Strings names;
  for (const Arch& arch : archs) {
    names.push_back(arch.str());
  }
  return join(names, separator);
}

Strings gencode_flags(const Archs& archs) {
  Strings flags;
  for (const Arch& arch : archs) {
    flags.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", arch.code()));
    if (arch.ptx) {
      flags.push_back(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", arch.code()));
    }
  }
  return flags;
}

}  // namespace gpubuild
