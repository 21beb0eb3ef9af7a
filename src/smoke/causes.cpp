#include "smoke/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"

namespace gpubuild {
namespace {

constexpr auto causes = std::to_array<Cause>({
    {"compile-failed", "compiler", "nvcc cannot compile it with this host compiler",
     "Choose another pair with --host-compiler or --cuda; 'gpubuild detect' lists what is installed."},
    {"gcc-too-new", "compiler", "gcc is newer than this toolkit accepts",
     "Choose an older g++ with --host-compiler, or a newer toolkit with --cuda."},
    {"msvc-too-new", "compiler", "MSVC is newer than this toolkit accepts",
     "Choose an older toolset, or a newer toolkit with --cuda."},
    {"msvc-stl-needs-newer-cuda", "compiler", "MSVC's standard library refuses this toolkit",
     "Use CUDA 12.4 or later, or an older toolset."},
    {"gcc11-std-function-bug", "compiler", "this nvcc mishandles gcc 11's <functional>",
     "Use g++-10 with --host-compiler 10, or a newer toolkit."},
    {"glibc-math-noexcept", "compiler", "the toolkit's math declarations conflict with this glibc's",
     "Use a newer toolkit, or a host compiler with an older sysroot such as conda's."},
    {"host-cxx-missing", "compiler", "the host compiler has no C++ front end",
     "Install the g++ of the same version as gcc."},
    {"link-failed", "linker", "it compiles but does not link",
     "Check that the toolkit is complete and that LIBRARY_PATH (LIB on Windows) names no other toolkit."},
    {"cuda-lib-dir-not-found", "linker", "the linker cannot find a CUDA library",
     "Install the toolkit's runtime development package (cuda-cudart-dev)."},
    {"program-failed", "library", "the built program does not start",
     "Check LD_LIBRARY_PATH (PATH on Windows) for a missing or foreign library."},
    {"libstdcxx-too-old", "library", "the program loads an older libstdc++ than it was built with",
     "Put the host compiler's own libstdc++ first in LD_LIBRARY_PATH, or choose an older compiler."},
    {"cuda-library-failed", "library", "a CUDA library returned an error",
     "Install the library's build for this toolkit, and check that LD_LIBRARY_PATH names no other."},
    {"no-kernel-image", "architecture", "the program holds no code for this GPU",
     "Add the GPU's compute capability to --arch or TORCH_CUDA_ARCH_LIST, or leave both unset."},
    {"driver-too-old", "driver", "the driver is older than the toolkit",
     "Update the driver, or choose an older toolkit with --cuda."},
    {"driver-unusable", "driver", "CUDA cannot start on this GPU",
     "Reboot if the driver was updated; in a container, grant the 'compute' capability; keep the toolkit's "
     "stubs folder out of LD_LIBRARY_PATH."},
    {"gpu-busy", "driver", "another process holds the GPU or its memory",
     "Wait for the processes that nvidia-smi lists, or choose another GPU."},
    {"kernel-hang", "driver", "a kernel did not finish",
     "Look for Xid errors in the kernel log (dmesg). On a crowded GPU, raise --timeout."},
    {"program-crashed", "driver", "the program crashed",
     "Run it again with --no-cache, and look for Xid errors in the kernel log (dmesg)."},
    {"kernel-fault", "compiler", "a kernel stopped with an error",
     "Try another toolkit with --cuda. If each one fails, look for Xid errors in the kernel log (dmesg)."},
    {"wrong-result", "compiler", "the result is wrong, in the same way on each run",
     "Check NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, and try another toolkit with --cuda. If each one "
     "fails, "
     "suspect the card."},
    {"gpu-faulty", "hardware", "the card computes unreliably",
     "Take it out of service and read 'nvidia-smi -q -d ECC,ROW_REMAPPER,TEMPERATURE'; undo any overclock."},
});

struct Sign {
  std::string_view text;
  std::string_view cause;
};

constexpr auto build_signs = std::to_array<Sign>({
    {"unsupported GNU version", "gcc-too-new"},
    {"unsupported Microsoft Visual Studio version", "msvc-too-new"},
    {"STL1002", "msvc-stl-needs-newer-cuda"},
    {"parameter packs not expanded", "gcc11-std-function-bug"},
    {"exception specification is incompatible", "glibc-math-noexcept"},
    {"cc1plus': exec", "host-cxx-missing"},
    {"cc1plus\xE2\x80\x99: exec", "host-cxx-missing"},
    {"cannot find -lcu", "cuda-lib-dir-not-found"},
});

// Parts of the runtime's and the driver's error names, in lower case and without underscores.
constexpr auto run_signs = std::to_array<Sign>({
    {"wrong", "wrong-result"},
    {"unsteady", "gpu-faulty"},
    {"missing", "link-failed"},
    {"nokernelimage", "no-kernel-image"},
    {"nobinaryforgpu", "no-kernel-image"},
    {"invaliddevicefunction", "no-kernel-image"},
    {"insufficientdriver", "driver-too-old"},
    {"unsupportedptxversion", "driver-too-old"},
    {"requiresnewerdriver", "driver-too-old"},
    {"nodevice", "driver-unusable"},
    {"initializ", "driver-unusable"},
    {"stublibrary", "driver-unusable"},
    {"drivermismatch", "driver-unusable"},
    {"systemnotready", "driver-unusable"},
    {"compatnotsupported", "driver-unusable"},
    {"jitcompiler", "driver-unusable"},
    {"operatingsystem", "driver-unusable"},
    {"unknown", "driver-unusable"},
    {"unavailable", "gpu-busy"},
    {"memoryallocation", "gpu-busy"},
    {"outofmemory", "gpu-busy"},
    {"launchtimeout", "kernel-hang"},
    {"uncorrectable", "gpu-faulty"},
    {"library", "cuda-library-failed"},
});

std::string_view first_cause(std::span<const Sign> signs, std::string_view text, std::string_view otherwise) {
  const auto sign = std::ranges::find_if(signs, [&](const Sign& s) { return text.contains(s.text); });
  return sign == signs.end() ? otherwise : sign->cause;
}

// The first line that reports an error, else the last line.
std::string first_error(const ProcessResult& nvcc) {
  constexpr std::size_t longest = 400;
  if (nvcc.end != ProcessResult::End::Exited || trim(nvcc.output).empty()) {
    return "nvcc " + nvcc.describe_end();
  }
  const std::vector<std::string_view> lines = lines_of(trim(nvcc.output));
  const auto line = std::ranges::find_if(lines, [](std::string_view text) {
    return std::ranges::any_of(std::array{"error", "fatal", "undefined", "cannot find"},
                               [lower = to_lower(text)](const char* word) { return lower.contains(word); }) &&
           !text.contains("warning") && !text.contains("included from");
  });
  return std::string(trim(line == lines.end() ? lines.back() : *line).substr(0, longest));
}

}  // namespace

std::span<const Cause> suite_causes() {
  return causes;
}

const Cause& cause_named(std::string_view id) {
  for (const Cause& cause : causes) {
    if (cause.id == id) {
      return cause;
    }
  }
  throw Error(fmt::format("the suite has no cause '{}'", id));
}

Failure compile_failure(const ProcessResult& nvcc) {
  return {std::string(first_cause(build_signs, nvcc.output, "compile-failed")), first_error(nvcc)};
}

Failure link_failure(const ProcessResult& nvcc) {
  return {std::string(first_cause(build_signs, nvcc.output, "link-failed")), first_error(nvcc)};
}

std::string_view cause_of_kind(std::string_view kind) {
  return first_cause(run_signs, replace_all(to_lower(kind), "_", ""), "kernel-fault");
}

Finding finding_for(std::string_view cause, std::string_view subject, std::string evidence) {
  const Cause& known = cause_named(cause);
  return {.id = std::string(known.id),
          .message = fmt::format("{}: {} (layer: {})", subject, known.meaning, known.layer),
          .evidence = std::move(evidence),
          .fix = std::string(known.fix)};
}

}  // namespace gpubuild
