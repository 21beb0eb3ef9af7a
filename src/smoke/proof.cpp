#include "smoke/proof.h"

#include <fmt/format.h>

#include <expected>

#include "base/lists.h"
#include "base/parallel.h"
#include "smoke/builder.h"
#include "smoke/causes.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {
namespace {

constexpr std::chrono::seconds proof_hang_limit{60};

using Attempt = std::expected<std::vector<DeviceRun>, Failure>;

Attempt compile_headers(Builder& builder, const Unit& unit) {
  const Artifact object = builder.compile(unit);
  return object.ok() ? Attempt() : std::unexpected(compile_failure(object.failure));
}

Attempt build_and_run(Builder& builder, const Unit& unit, const std::vector<Gpu>& gpus,
                      const Variables& environment) {
  Artifact program = builder.cached_program("proof", {unit}, unit.flags);
  if (!program.ok()) {
    const Artifact object = builder.compile(unit);
    if (!object.ok()) {
      return std::unexpected(compile_failure(object.failure));
    }
    program = builder.link("proof", {unit}, unit.flags, {object});
    if (!program.ok()) {
      return std::unexpected(link_failure(program.failure));
    }
  }
  std::vector<DeviceRun> runs(gpus.size());
  parallel_for(gpus.size(), gpus.size(), [&](std::size_t i) {
    const Command command{.program = program.path, .environment = environment_for(gpus[i], environment)};
    run_checks(command, {"proof"}, proof_hang_limit, runs[i]);
  });
  return runs;
}

}  // namespace

Proof prove(const Toolchain& toolchain, const Inventory& inventory, const Variables& environment,
            const Cache& cache) {
  const std::vector<Gpu> gpus = inventory.visible_gpus();
  Proof proof{.archs = archs_for(toolchain.archs, gpus)};
  const Sources sources = bundled_sources("proof");
  Builder builder(toolchain, environment, cache, sources);

  // The dialect is nvcc's default, as in a project that names none. Before CUDA 9 that is C++98.
  Strings dialect;
  if (toolchain.cuda.version < Version{11} && toolchain.host.kind != CompilerKind::Msvc) {
    dialect.emplace_back("-std=c++11");
  }
  const auto unit = [&](const std::string& file, const Archs& archs) {
    Unit made{file, gencode_flags(archs)};
    append(made.flags, dialect);
    return made;
  };
  // The standard headers take longer than building and running the bare kernel, so all parts go at once.
  const Strings header_files =
      inventory.cores > 2 ? Strings{"host_pass.cu", "device_pass.cu"} : Strings{"both_passes.cu"};
  std::vector<Attempt> parts(1 + header_files.size());
  parallel_for(parts.size(), parts.size(), [&](std::size_t i) {
    parts[i] = i == 0 ? build_and_run(builder, unit("program.cu", proof.archs), gpus, environment)
                      : compile_headers(builder, unit(header_files[i - 1], archs_for(proof.archs, {})));
  });

  const auto failed = std::ranges::find_if_not(parts, [](const Attempt& part) { return part.has_value(); });
  proof.build = failed == parts.end() ? Status::Passed : Status::Failed;
  if (failed != parts.end()) {
    const std::string subject = fmt::format("a small program fails to build with {} and {}",
                                            describe(toolchain.cuda), describe(toolchain.host));
    proof.findings.push_back(finding_for(failed->error().cause, subject, failed->error().reason));
  }
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    GpuProof& run = proof.runs.emplace_back(GpuProof{gpus[i]});
    if (proof.build == Status::Failed) {
      continue;
    }
    const CheckResult& result = parts.front()->at(i).results.front();
    run.state = result.status == Status::Passed ? Status::Passed : Status::Failed;
    if (run.state == Status::Failed) {
      proof.findings.push_back(finding_for(result.cause.empty() ? FindingId("program-failed") : result.cause,
                                           "a kernel failed on " + label_of(gpus[i]),
                                           fmt::format("{}\nbuilt by {} for {}", result.reason,
                                                       describe(toolchain.cuda), describe(proof.archs))));
    }
  }
  return proof;
}

}  // namespace gpubuild::smoke
