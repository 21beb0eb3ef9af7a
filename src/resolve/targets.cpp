#include "resolve/targets.h"

#include <fmt/format.h>

#include "base/lists.h"

namespace gpubuild {
namespace {

bool lists(const Archs& archs, const Arch& arch) {
  return std::ranges::any_of(archs, [&](const Arch& listed) { return listed.code() == arch.code(); });
}

bool runs_on(const Archs& archs, const Gpu& gpu) {
  return std::ranges::any_of(archs, [&](const Arch& arch) { return arch.runs_on(gpu.sm); });
}

std::string named(const Gpu& gpu) {
  return fmt::format("{} ({})", gpu.name, Arch{gpu.sm}.dotted());
}

class TargetChooser {
 public:
  TargetChooser(const CudaToolkit& toolkit, const Question& question)
      : toolkit_(toolkit), question_(question), compilable_(toolkit.archs) {
    const CudaRelease* release = compatibility().release(toolkit.version);
    if (compilable_.empty() && release != nullptr) {
      compilable_ = release->archs;
    }
  }

  Targets choose() {
    if (!question_.pins.archs.empty()) {
      require(question_.pins.archs, "--arch");
    } else if (!question_.project.profile.archs.empty()) {
      require(question_.project.profile.archs, "the profile");
    } else if (!take_variables()) {
      question_.inventory.visible_gpus().empty() ? take_default_list() : take_gpus();
    }
    return std::move(targets_);
  }

 private:
  std::optional<Conflict> conflict_with(const Arch& arch) const {
    if (!compilable_.empty() && !lists(compilable_, arch)) {
      const bool removed = arch.sm < compilable_.front().sm;
      return Conflict{
          removed ? FindingId("arch-removed-from-toolkit") : FindingId("toolkit-too-old-for-arch"),
          Part::Toolkit,
          fmt::format("{} {} compile for architecture {}", describe(toolkit_),
                      removed ? "can no longer" : "cannot", arch.dotted()),
          fmt::format("its nvcc accepts {} to {}", compilable_.front().dotted(),
                      compilable_.back().dotted())};
    }
    const Torch* torch = question_.torch;
    if (torch != nullptr && !torch->known_archs.empty() && !lists(torch->known_archs, arch)) {
      return Conflict{"torch-unknown-arch", Part::Other,
                      fmt::format("PyTorch {} does not know architecture {}", torch->version, arch.dotted()),
                      "its builder accepts " + describe(torch->known_archs, " "),
                      "upgrade PyTorch, or choose one of those with --arch"};
    }
    return std::nullopt;
  }

  Conflicts conflicts_with(const Archs& archs) const {
    for (const Arch& arch : archs) {
      if (std::optional<Conflict> conflict = conflict_with(arch)) {
        return {*conflict};
      }
    }
    return {};
  }

  void require(const Archs& archs, const std::string& origin) {
    targets_.archs = normalized(archs);
    targets_.origin = origin;
    targets_.conflicts = conflicts_with(archs);
    for (Conflict& conflict : targets_.conflicts) {
      conflict.other_fix =
          conflict.other_fix.empty() ? "leave that architecture out of " + origin : conflict.other_fix;
    }
    for (const Gpu& gpu : question_.inventory.visible_gpus()) {
      if (!runs_on(archs, gpu)) {
        targets_.warnings.push_back(
            {"no-kernel-image", Severity::Warning,
             "what is built will not run on this machine's " + named(gpu),
             fmt::format("{} asks for {}", origin, describe(archs)),
             fmt::format("if it is meant to run here, add {} to {}", Arch{gpu.sm}.dotted(), origin)});
        break;
      }
    }
  }

  bool take_variables() {
    Strings names{"CUDAARCHS", "TORCH_CUDA_ARCH_LIST"};
    if (question_.torch != nullptr) {
      std::ranges::reverse(names);
    }
    for (const std::string& name : names) {
      const std::string value = question_.inventory.variables.get(name);
      if (trim(value).empty() || value == "native") {
        continue;
      }
      const std::optional<Archs> archs = archs_in_variable(name, value);
      Conflicts conflicts = conflicts_with(archs.value_or(Archs()));
      if (!archs) {
        conflicts.push_back({"variable-replaced", Part::Other, "it is not a list of architectures"});
      }
      if (!conflicts.empty()) {
        targets_.keeps_variables = false;
        replace(name, conflicts.front().id, conflicts.front().reason);
      } else if (targets_.archs.empty()) {
        require(*archs, name);
      } else if (*archs != targets_.archs) {
        replace(name, "variable-replaced", "it differs from " + targets_.origin);
      }
    }
    return !targets_.archs.empty();
  }

  void replace(const std::string& name, FindingId id, const std::string& reason) {
    targets_.warnings.push_back({id, Severity::Warning, fmt::format("{} is replaced: {}", name, reason),
                                 fmt::format("{}={}", name, question_.inventory.variables.get(name)),
                                 "unset or correct " + name});
    targets_.warnings.back().is_handled = true;
  }

  // The newest architecture whose code the GPU loads, through PTX if need be.
  std::optional<Arch> best_for(const Gpu& gpu) const {
    if (!conflict_with({gpu.sm})) {
      return Arch{gpu.sm};
    }
    std::optional<Arch> best;
    for (const Arch& arch : general_archs()) {
      if (arch.sm < gpu.sm) {
        best = Arch{.sm = arch.sm, .ptx = !arch.runs_natively_on(gpu.sm)};
      }
    }
    return best;
  }

  Archs general_archs() const {
    Archs archs = compilable_;
    std::erase_if(archs, [&](const Arch& arch) {
      return !arch.suffix.empty() || std::ranges::contains(compatibility().embedded_sms, arch.sm) ||
             conflict_with(arch);
    });
    return archs;
  }

  void take_gpus() {
    targets_.origin = "the visible GPUs";
    for (const Gpu& gpu : question_.inventory.visible_gpus()) {
      const std::optional<Arch> arch = best_for(gpu);
      if (!arch) {
        Conflict conflict = *conflict_with({gpu.sm});
        conflict.evidence += "; this machine has a " + named(gpu);
        conflict.other_fix =
            "to build for other GPUs, name them with --arch or hide this one with CUDA_VISIBLE_DEVICES";
        targets_.conflicts = {conflict};
        return;
      }
      if (arch->ptx && targets_.native) {
        targets_.native = false;
        const Conflict conflict = *conflict_with({gpu.sm});
        targets_.warnings.push_back(
            {conflict.id, Severity::Warning,
             "the driver will compile the kernels from PTX, slowly at first: " + conflict.reason,
             conflict.evidence, "for native code on the " + named(gpu) + ", use a newer release"});
      }
      targets_.archs.push_back(*arch);
    }
    targets_.archs = normalized(targets_.archs);
  }

  void take_default_list() {
    Archs archs = question_.torch != nullptr ? question_.torch->archs : Archs();
    std::erase_if(archs, [&](const Arch& arch) { return conflict_with(arch).has_value(); });
    targets_.is_guess = true;
    targets_.origin = archs.empty() ? "nvcc's list" : "PyTorch's list";
    targets_.archs = archs.empty() ? general_archs() : archs;
    if (targets_.archs.empty()) {
      targets_.conflicts = {{"no-gpu-visible-at-build", Part::Other, "nothing says which GPUs to compile for",
                             "no GPU is visible and nvcc lists no architectures",
                             "name them: --arch 8.6,9.0"}};
      return;
    }
    targets_.archs.back().suffix.clear();
    targets_.archs.back().ptx = true;
    targets_.archs = normalized(targets_.archs);
    targets_.warnings.push_back(
        {"no-gpu-visible-at-build", Severity::Warning,
         fmt::format("no GPU is visible, so builds cover {} from {}",
                     count_of(targets_.archs.size(), "architecture"), targets_.origin),
         "", "to build faster, name the GPUs that will run the code, for example --arch 8.6"});
  }

  const CudaToolkit& toolkit_;
  const Question& question_;
  Archs compilable_;
  Targets targets_;
};

}  // namespace

Targets choose_targets(const CudaToolkit& toolkit, const Question& question) {
  return TargetChooser(toolkit, question).choose();
}

std::optional<Archs> archs_in_variable(const std::string& name, const std::string& value) {
  Archs archs;
  for (std::string_view entry : split(value, ",; \t")) {
    const auto family = compatibility().named_archs.find(std::string(before(entry, "+")));
    if (family != compatibility().named_archs.end()) {
      append(archs, family->second);
    } else if (std::optional<Arch> arch = Arch::parse(entry)) {
      arch->ptx = arch->ptx || (name == "CUDAARCHS" && !entry.ends_with("-real"));
      archs.push_back(*arch);
    } else {
      return std::nullopt;
    }
  }
  return archs.empty() ? std::nullopt : std::optional(normalized(archs));
}

}  // namespace gpubuild
