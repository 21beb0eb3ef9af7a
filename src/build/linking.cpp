#include "build/linking.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/path.h"
#include "diagnose/elf_symbols.h"
#include "platform/files.h"
#include "platform/process.h"

namespace gpubuild {
namespace {

std::string_view undefined_symbol(std::string_view said) {
  const std::string_view rest = after(said, "undefined symbol: ");
  return rest.substr(0, rest.find_first_of(", \t"));
}

// As the Itanium ABI spells the names in std, their virtual tables and their type information.
bool is_standard_symbol(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) {
    return symbol.starts_with("__cxa_");
  }
  const std::string_view name = symbol.substr(std::min(symbol.find_first_not_of("_ZNKRTIV"), symbol.size()));
  return std::ranges::any_of(std::array{"St", "Sa", "Ss", "Si", "So", "Sd", "9__gnu_cxx"},
                             [&](const char* start) { return name.starts_with(start); });
}

bool lacks_runtime_version(std::string_view said) {
  return said.contains("GLIBCXX_") || said.contains("CXXABI_") || said.contains("`GCC_");
}

// The one that the compiler links against; empty if it does not say.
std::string compilers_runtime(const BuildJob& job) {
  const ProcessResult answer =
      run_process({job.toolchain.cxx_compiler().path, {"-print-file-name=libstdc++.so.6"}, job.environment});
  const std::string path(trim(answer.output));
  return answer.ok() && is_absolute(path) ? real_path(path) : "";
}

bool defines(const std::string& library, std::string_view symbol) {
  bool found = false;
  visit_symbols(library, SymbolUse::Defined, [&](std::string_view name) { found |= name == symbol; });
  return found;
}

}  // namespace

Finding load_failure(const std::string& file, std::string_view said, const BuildJob& job) {
  Finding finding{"module-does-not-load",
                  Severity::Error,
                  "the result does not load",
                  std::string(said.substr(0, 400)),
                  "a source file or a library is missing from the build script",
                  file};
  const std::string_view symbol = undefined_symbol(said);
  if (symbol.starts_with("cu")) {
    finding.id = "cuda-library-not-linked";
    finding.fix = "add the CUDA library that has this function to the build script's libraries";
  } else if (lacks_runtime_version(said) || is_standard_symbol(symbol)) {
    const std::string runtime = compilers_runtime(job);
    if (lacks_runtime_version(said) || (!runtime.empty() && defines(runtime, symbol))) {
      finding.id = "libstdcxx-too-old";
      finding.fix = fmt::format(
          "it gets an older C++ runtime than that of {}{}: update that one (in a conda environment, the "
          "package libstdcxx), or choose an older --host-compiler",
          describe(job.toolchain.cxx_compiler()), runtime.empty() ? "" : ", " + runtime);
    }
  }
  return finding;
}

std::optional<Finding> check_cxx_runtime(const std::string& file, const BuildJob& job) {
  const std::optional<std::string> ldd = find_program("ldd", job.environment);
  if (!ldd || job.toolchain.os != Os::Linux) {
    return std::nullopt;
  }
  Command command{*ldd, {"-r", join_path(job.needs.folder, file)}, job.environment};
  command.environment.set("LC_ALL", "C");
  const std::string output = run_process(command).output;
  const std::vector<std::string_view> lines = lines_of(output);
  // A library that is not found here, or the program that loads this one, may define the rest.
  const bool sees_all =
      output.contains("libstdc++.so") && std::ranges::none_of(lines, [](std::string_view line) {
        return line.ends_with("=> not found") && !line.contains("libcuda.so");
      });
  for (const std::string_view line : lines) {
    if ((line.contains("' not found") && lacks_runtime_version(line)) ||
        (sees_all && is_standard_symbol(undefined_symbol(line)))) {
      return load_failure(file, trim(line), job);
    }
  }
  return std::nullopt;
}

}  // namespace gpubuild
