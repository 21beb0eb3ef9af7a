#include "model/compatibility.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/json.h"
#include "base/lists.h"

namespace gpubuild {

static void fields(Fields& f, CudaRelease& release) {
  f("cuda", release.cuda);
  f("max_gcc", release.max_gcc);
  f("max_clang", release.max_clang);
  f("min_msvc", release.min_msvc);
  f("max_msvc", release.max_msvc);
  f("min_sm", release.min_sm);
  f("adds", release.adds);
  f("drops", release.drops);
  f("driver", release.driver);
}

static void fields(Fields& f, KnownConflict& conflict) {
  f("id", conflict.id);
  f("cuda", conflict.cuda);
  f("gcc", conflict.gcc);
  f("clang", conflict.clang);
  f("msvc", conflict.msvc);
  f("glibc", conflict.glibc);
  f("torch", conflict.torch);
  f("processor", conflict.processor);
  f("unless_noexcept", conflict.unless_noexcept);
  f("change", conflict.change);
  f("why", conflict.why);
}

static void fields(Fields& f, CxxRuntime& runtime) {
  f("gcc", runtime.gcc);
  f("libstdcxx", runtime.libstdcxx);
}

static void fields(Fields& f, PackageCommands& commands) {
  f("distribution", commands.distribution);
  f("gcc", commands.gcc);
  f("any_gcc", commands.any_gcc);
  f("python_headers", commands.python_headers);
}

static void fields(Fields& f, Compatibility& facts) {
  f("releases", facts.releases);
  Archs archs;
  for (CudaRelease& release : facts.releases) {
    append(archs, release.adds);
    std::erase_if(archs, [&](const Arch& arch) {
      return arch.sm < release.min_sm || std::ranges::contains(release.drops, arch);
    });
    release.archs = normalized(archs);
  }
  f("conflicts", facts.conflicts);
  f("runtimes", facts.runtimes);
  f("embedded_sms", facts.embedded_sms);
  f("named_archs", facts.named_archs);
  f("packages", facts.packages);
}

const CudaRelease* Compatibility::release(const Version& cuda) const {
  const auto found = std::ranges::find(releases, cuda.first(2), &CudaRelease::cuda);
  return found == releases.end() ? nullptr : &*found;
}

int Compatibility::oldest_arch(const Version& cuda) const {
  const auto later = std::ranges::upper_bound(releases, cuda.first(2), {}, &CudaRelease::cuda);
  return (later == releases.begin() ? later : std::prev(later))->min_sm;
}

std::optional<int> Compatibility::gcc_of_runtime(std::string_view path) const {
  return parse_int(after(path, "/libstdc++.so.6.0.")).transform([&](int number) {
    const auto later = std::ranges::upper_bound(runtimes, number, {}, &CxxRuntime::libstdcxx);
    if (later == runtimes.end()) {
      // Each series adds at least one to the number, and the last one known adds two.
      return runtimes.back().gcc + std::max(number - runtimes.back().libstdcxx - 1, 0);
    }
    return later->gcc - 1;
  });
}

const Compatibility& compatibility() {
  constexpr const char* path = "profiles/compatibility.json";
  static const auto facts = Fields::read<Compatibility>(embedded_file(path), path, Fields::Unknown::Refuse);
  return facts;
}

}  // namespace gpubuild
