#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arch.h"
#include "base/version.h"

// profiles/compatibility.json: what installed files do not say.
namespace gpubuild {

// The part of a set that has to change to end a conflict.
enum class Part { Toolkit, Compiler, Other };

constexpr auto all_values(Part /*type*/) {
  return std::array{Part::Toolkit, Part::Compiler};
}
constexpr std::string_view name_of(Part part) {
  return part == Part::Toolkit ? "toolkit" : "compiler";
}

// For advice about toolkits that are not installed, and for an installed one whose own files are silent.
struct CudaRelease {
  Version cuda;
  int max_gcc = 0;
  Version max_clang;
  int min_msvc = 0;  // as _MSC_VER
  int max_msvc = 0;
  int min_sm = 0;
  Version driver;  // the first branch that runs it in full
  Archs adds;
  Archs drops;  // besides those below min_sm
  Archs archs;  // what the rows up to this one come to

  int max_sm() const { return archs.back().sm; }
};

// A set that fails although the toolkit's headers admit it. Every condition given must hold.
struct KnownConflict {
  std::string id;
  VersionRange cuda;
  VersionRange gcc;
  VersionRange clang;
  VersionRange msvc;
  VersionRange glibc;
  VersionRange torch;
  std::string processor;
  std::string unless_noexcept;  // distributions repair these headers without changing the version
  Part change = Part::Toolkit;
  std::string why;
};

// The first libstdc++.so.6.0.N that came with a gcc series.
struct CxxRuntime {
  int gcc = 0;
  int libstdcxx = 0;
};

// "{}" stands for the version.
struct PackageCommands {
  std::string distribution;
  std::string gcc;
  std::string any_gcc;
  std::string python_headers;
};

struct Compatibility {
  std::vector<CudaRelease> releases;  // oldest first
  std::vector<KnownConflict> conflicts;
  std::vector<CxxRuntime> runtimes;  // oldest first
  std::vector<int> embedded_sms;     // chips of one board or system, which are no target for other GPUs
  std::map<std::string, Archs> named_archs;
  std::vector<PackageCommands> packages;

  // Null for a release that the table does not know.
  const CudaRelease* release(const Version& cuda) const;
  // The oldest architecture that this release compiles for, or the last known one before it.
  int oldest_arch(const Version& cuda) const;
  // The newest gcc series whose programs load with this libstdc++.so.6.0.N; nothing if its name does not say.
  std::optional<int> gcc_of_runtime(std::string_view path) const;
};

const Compatibility& compatibility();

}  // namespace gpubuild
