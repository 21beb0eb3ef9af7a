#include "resolve/constraints.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "resolve/windows/choices.h"
#include "resolve/windows/toolsets.h"

namespace gpubuild {
namespace {

// A driver runs every toolkit of its own major version, but PTX only up to its own release.
void check_driver(const CudaToolkit& toolkit, const Targets& targets, const Inventory& inventory,
                  Conflicts& conflicts) {
  const auto runs_here = [&](const Arch& arch) {
    return std::ranges::any_of(inventory.visible_gpus(),
                               [&](const Gpu& gpu) { return arch.runs_on(gpu.sm); });
  };
  if (!inventory.driver || inventory.driver->cuda.empty() || std::ranges::none_of(targets.archs, runs_here)) {
    return;
  }
  const Driver& driver = *inventory.driver;
  const std::size_t parts = targets.native && toolkit.version >= Version{11} ? 1 : 2;
  if (toolkit.version.first(parts) > driver.cuda.first(parts)) {
    const CudaRelease* release = compatibility().release(toolkit.version);
    conflicts.push_back({"driver-too-old", Part::Toolkit,
                         fmt::format("the driver is too old to run what {} builds", describe(toolkit)),
                         fmt::format("driver {} runs CUDA up to {}", driver.version.str(), driver.cuda.str()),
                         "update the NVIDIA driver" +
                             (release != nullptr ? " to " + release->driver.str() + " or later" : "")});
  }
}

void check_header_limits(const CudaToolkit& toolkit, const HostCompiler& compiler, Conflicts& conflicts) {
  const HostLimits& limits = toolkit.limits;
  const CudaRelease* release = compatibility().release(toolkit.version);
  const bool is_gcc = compiler.kind == CompilerKind::Gcc;
  Version newest = is_gcc && limits.max_gcc ? Version{*limits.max_gcc} : Version();
  newest = compiler.kind == CompilerKind::Clang ? limits.max_clang : newest;
  const bool from_header = !newest.empty();
  if (!from_header && release != nullptr) {
    newest = is_gcc ? Version{release->max_gcc} : release->max_clang;
  }
  if (!newest.empty() && compiler.version.first(newest.size()) > newest) {
    const std::string_view kind = name_of(compiler.kind);
    conflicts.push_back(
        {is_gcc ? FindingId("gcc-too-new") : FindingId("clang-too-new"), Part::Compiler,
         fmt::format("{} is too new for {}, which accepts {} up to {}", describe(compiler), describe(toolkit),
                     kind, newest.str()),
         from_header ? "the limit is in " + limits.source : "that is the release's documented limit"});
  }
}

bool applies(const KnownConflict& known, const CudaToolkit& toolkit, const HostCompiler& compiler,
             const Version& glibc, const Question& question) {
  const auto holds = [](const VersionRange& range, const Version& version) {
    return range.empty() || (!version.empty() && range.admits(version));
  };
  return holds(known.cuda, toolkit.version) && holds(known.glibc, glibc) &&
         holds(known.gcc, compiler.kind == CompilerKind::Gcc ? compiler.version : Version()) &&
         holds(known.clang, compiler.kind == CompilerKind::Clang ? compiler.version : Version()) &&
         holds(known.msvc, compiler.kind == CompilerKind::Msvc ? compiler.version : Version()) &&
         holds(known.torch, question.torch != nullptr ? question.torch->number() : Version()) &&
         (known.processor.empty() || known.processor == question.inventory.processor) &&
         !std::ranges::contains(toolkit.noexcept_functions, known.unless_noexcept);
}

FindingId out_of_range(CompilerKind kind, bool too_new) {
  if (kind == CompilerKind::Clang) {
    return too_new ? FindingId("clang-too-new") : FindingId("clang-too-old");
  }
  return too_new ? FindingId("gcc-too-new") : FindingId("gcc-too-old");
}

void check_torch_table(const CudaToolkit& toolkit, const HostCompiler& compiler, const Torch& torch,
                       Conflicts& conflicts) {
  for (const TorchCompilerLimit& limit : torch.compiler_limits) {
    const bool too_new = compiler.version >= limit.below;
    if (limit.kind == compiler.kind && limit.cuda == toolkit.version.first(2) &&
        (too_new || compiler.version < limit.minimum)) {
      conflicts.push_back(
          {out_of_range(compiler.kind, too_new), Part::Compiler,
           fmt::format("PyTorch {} refuses {} with {}", torch.version, describe(compiler), describe(toolkit)),
           fmt::format("its utils/cpp_extension.py asks for at least {} and below {}", limit.minimum.str(),
                       limit.below.str())});
    }
  }
}

void check_profile(const Profile& profile, std::string_view what, const VersionRange& range,
                   const Version& version, Part change, Conflicts& conflicts) {
  if (!version.empty() && !range.admits(version)) {
    conflicts.push_back({"profile-not-met", change,
                         fmt::format("{} needs {} {}", profile.name, what, range.str()),
                         fmt::format("this is {} {}", what, version.str()),
                         change == Part::Other ? "name an environment that has it with --python" : ""});
  }
}

}  // namespace

Conflicts machine_conflicts(const Question& question) {
  Conflicts conflicts;
  const std::optional<Python>& python = question.inventory.python;
  const Profile& profile = question.project.profile;
  if (python && !python->problem.empty() && std::ranges::contains(python->origins, "--python")) {
    conflicts.push_back({"pin-not-met", Part::Other,
                         fmt::format("--python {} {}", python->path, python->problem), "",
                         "name a Python interpreter or an environment's folder, or pass --python none"});
  }
  if (python) {
    check_profile(profile, "Python", profile.python, python->version, Part::Other, conflicts);
    check_profile(profile, "PyTorch", profile.torch, python->torch ? python->torch->number() : Version(),
                  Part::Other, conflicts);
  }
  append(conflicts, sdk_conflicts(question));
  return conflicts;
}

Conflicts toolkit_conflicts(const CudaToolkit& toolkit, const Targets& targets, const Question& question) {
  if (!toolkit.problem.empty()) {
    return {{"cuda-toolkit-broken", Part::Toolkit,
             fmt::format("{} is unusable: {}", describe(toolkit), toolkit.problem),
             "its nvcc is " + toolkit.nvcc}};
  }
  Conflicts conflicts;
  check_profile(question.project.profile, "CUDA", question.project.profile.cuda, toolkit.version,
                Part::Toolkit, conflicts);
  const Torch* torch = question.torch;
  if (torch != nullptr && torch->cuda.first(1) != toolkit.version.first(1)) {
    conflicts.push_back(
        {"torch-cuda-version-mismatch", Part::Toolkit,
         fmt::format("PyTorch {} needs CUDA {}, not {}", torch->version, torch->cuda.first(1).str(),
                     toolkit.version.first(2).str()),
         fmt::format("{} was built with CUDA {}, and its builder refuses another major version", torch->root,
                     torch->cuda.str()),
         question.project.folder.empty() ? "if you build no PyTorch extension, pass --python none"
                                         : "name an environment with a matching PyTorch with --python"});
  }
  append(conflicts, targets.conflicts);
  check_driver(toolkit, targets, question.inventory, conflicts);
  return conflicts;
}

Conflicts compiler_conflicts(const HostCompiler& compiler) {
  if (!compiler.problem.empty()) {
    return {{compiler.kind == CompilerKind::Msvc ? FindingId("msvc-not-installed")
                                                 : FindingId("host-cxx-missing"),
             Part::Compiler, fmt::format("{} {}", compiler.path, compiler.problem)}};
  }
  if (compiler.uses_libcxx) {
    return {{"libcxx-unsupported", Part::Compiler, describe(compiler) + " uses libc++, which nvcc refuses"}};
  }
  return {};
}

Conflicts profile_conflicts(const HostCompiler& compiler, const Question& question) {
  Conflicts conflicts;
  const Profile& profile = question.project.profile;
  const VersionRange& not_gcc = compiler.kind == CompilerKind::Clang ? profile.clang : profile.msvc;
  check_profile(profile, name_of(compiler.kind), compiler.kind == CompilerKind::Gcc ? profile.gcc : not_gcc,
                compiler.version, Part::Compiler, conflicts);
  return conflicts;
}

Conflicts pair_conflicts(const CudaToolkit& toolkit, const HostCompiler& compiler, const Question& question) {
  Conflicts conflicts;
  if (compiler.kind == CompilerKind::Msvc) {
    conflicts = toolset_conflicts(toolkit, compiler, question);
  } else {
    check_header_limits(toolkit, compiler, conflicts);
  }
  append(conflicts, profile_conflicts(compiler, question));
  const Version& glibc = compiler.glibc.empty() ? question.inventory.glibc : compiler.glibc;
  for (const KnownConflict& known : compatibility().conflicts) {
    if (applies(known, toolkit, compiler, glibc, question)) {
      const std::string partner = known.glibc.empty() ? describe(compiler) : "glibc " + glibc.str();
      const std::string subject =
          known.torch.empty() ? describe(toolkit) : "PyTorch " + question.torch->version;
      conflicts.push_back({FindingId::from_data(known.id), known.change,
                           fmt::format("{} does not work with {}", subject, partner), known.why});
    }
  }
  if (question.torch != nullptr && conflicts.empty()) {
    check_torch_table(toolkit, compiler, *question.torch, conflicts);
  }
  return conflicts;
}

}  // namespace gpubuild
