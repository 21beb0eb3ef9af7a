#include "resolve/resolve.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "doctor/checks/checks.h"
#include "support/machines.h"

namespace gpubuild {
namespace {

// "12.9 gcc 13", or the ids of the errors.
std::string choice(const Inventory& inventory, const Pins& pins = {}, const Project& project = {}) {
  const Resolution resolution = resolve(inventory, project, pins);
  if (const std::optional<Toolchain>& toolchain = resolution.toolchain) {
    return toolchain->cuda.version.first(2).str() + " gcc " + toolchain->host.version.first(1).str();
  }
  Strings ids;
  for (const Finding& finding : resolution.findings) {
    ids.push_back(finding.id.str());
  }
  return join(ids, " ");
}

std::string archs(const Inventory& inventory, const Pins& pins = {}) {
  return describe(resolve(inventory, {}, pins).toolchain.value().archs);
}

Finding first_finding(const Inventory& inventory, const Pins& pins = {}) {
  return resolve(inventory, {}, pins).findings.at(0);
}

TEST(Resolve, RanksToolkitsInTheDocumentedOrder) {
  Inventory inventory = with_gpu(machine({cuda_12_4(), cuda_13_0(), cuda_12_9()}, {gcc(12)}), 86);
  EXPECT_EQ(choice(inventory), "13.0 gcc 12");
  inventory.driver->cuda = {12, 6};
  EXPECT_EQ(choice(inventory), "12.4 gcc 12");
  inventory.toolkits[2].origins = {origin_default};
  EXPECT_EQ(choice(inventory), "12.9 gcc 12");
  inventory = with_torch(inventory, {12, 4});
  EXPECT_EQ(choice(inventory), "12.4 gcc 12");
  inventory.toolkits[2].origins = {"CUDA_HOME"};
  EXPECT_EQ(choice(inventory), "12.9 gcc 12");
  EXPECT_EQ(choice(inventory, {.cuda = "12.4"}), "12.4 gcc 12");
}

TEST(Resolve, PrefersTheDefaultCompilerThenTheNewestThatWorks) {
  EXPECT_EQ(choice(machine({cuda_12_4()}, {gcc(13), gcc(11, {origin_default})})), "12.4 gcc 11");
  const Inventory inventory = machine({cuda_12_4()}, {gcc(11), gcc(14, {origin_default}), gcc(13)});
  EXPECT_EQ(choice(inventory), "12.4 gcc 13");
  const Resolution resolution = resolve(inventory, {}, {});
  ASSERT_EQ(resolution.rejected.size(), 2U);
  EXPECT_EQ(resolution.rejected[0].reason,
            "gcc 14.3.0 is too new for CUDA 12.4.131, which accepts gcc up to 13");
  EXPECT_EQ(resolution.rejected[1].reason, "works, but the chosen one is newer");
}

TEST(Resolve, TrustsTheHeaderOfAReleaseThatItHasNeverHeardOf) {
  EXPECT_EQ(choice(machine({cuda({15, 1, 7}, 19, "90 150")}, {gcc(20), gcc(19)})), "15.1 gcc 19");
}

TEST(Resolve, NamesTheSmallestChange) {
  const Finding finding = first_finding(machine({cuda_12_4()}, {gcc(14)}));
  EXPECT_EQ(finding.id.str(), "gcc-too-new");
  EXPECT_TRUE(finding.fix.starts_with("install gcc 13: sudo apt install g++-13")) << finding.fix;
  EXPECT_TRUE(finding.fix.contains("or install CUDA 13.")) << finding.fix;
  EXPECT_EQ(first_finding(machine({cuda_12_4()}, {gcc(14), gcc(12)}), {.host_compiler = "14"}).fix,
            "leave out --host-compiler: gcc 12.3.0 (/usr/bin/g++-12) works");
}

TEST(Resolve, SuggestsOnlyAToolkitThatWouldWork) {
  const Inventory pascal = with_gpu(machine({cuda_13_0()}, {gcc(12)}), 61, {12, 6});
  EXPECT_EQ(choice(pascal), "arch-removed-from-toolkit");
  EXPECT_TRUE(first_finding(pascal).fix.starts_with("install CUDA 12.6:"));
  EXPECT_TRUE(
      first_finding(with_torch(machine({}, {gcc(12)}), {12, 8})).fix.starts_with("install CUDA 12.8:"));
}

TEST(Resolve, AnUnmetPinListsWhatIsInstalled) {
  const Finding finding = first_finding(machine({cuda_12_4()}, {gcc(12)}), {.cuda = "12.40"});
  EXPECT_EQ(finding.id.str(), "pin-not-met");
  EXPECT_EQ(finding.evidence, "installed: CUDA 12.4.131 (/opt/cuda-12.4)");
}

TEST(Resolve, ClangNeverStandsInForAPinnedGcc) {
  const HostCompiler clang{.kind = CompilerKind::Clang, .version = {14, 0}, .path = "/usr/bin/clang++"};
  EXPECT_EQ(choice(machine({cuda_12_4()}, {gcc(14), clang}), {.host_compiler = "14"}), "gcc-too-new");
  EXPECT_TRUE(resolve(machine({cuda_12_4()}, {gcc(14), clang}), {}, {.host_compiler = "clang-14"}).toolchain);
}

TEST(Resolve, KnowsConflictsThatTheHeadersDoNot) {
  EXPECT_EQ(choice(machine({cuda_11_5()}, {gcc(11)})), "gcc11-std-function-bug");
  Inventory inventory = machine({cuda_12_9()}, {gcc(14, {origin_default})});
  inventory.glibc = {2, 41};
  EXPECT_EQ(choice(inventory), "glibc-math-noexcept");
  inventory.compilers.push_back(gcc(13));
  inventory.compilers.back().glibc = {2, 28};
  EXPECT_EQ(choice(inventory), "12.9 gcc 13");
  inventory.toolkits[0].noexcept_functions = {"cospi"};
  EXPECT_EQ(choice(inventory), "12.9 gcc 14");
}

TEST(Resolve, PyTorchLimitsOnlyWhatUsesIt) {
  const Inventory inventory = with_torch(machine({cuda_13_0()}, {gcc(12)}), {12, 9});
  EXPECT_EQ(choice(inventory), "torch-cuda-version-mismatch");
  EXPECT_EQ(choice(inventory, {}, {.torch = TorchUse::Unused}), "13.0 gcc 12");
  EXPECT_EQ(choice(inventory, {}, {.torch = TorchUse::Preferred}), "13.0 gcc 12");
}

TEST(Resolve, ObeysPyTorchsOwnCompilerTable) {
  Inventory inventory = with_torch(machine({cuda_12_9()}, {gcc(14), gcc(13)}), {12, 9});
  inventory.python->torch->compiler_limits = {{.cuda = {12, 9}, .minimum = {6}, .below = {14}}};
  EXPECT_EQ(choice(inventory), "12.9 gcc 13");
}

TEST(Resolve, ReplacesAVariableThatCannotWorkAndSaysWhy) {
  Inventory inventory = with_torch(machine({cuda_13_0({"CUDA_HOME"}), cuda_12_9()}, {gcc(12)}), {12, 9});
  inventory.variables.set("CUDA_HOME", "/opt/cuda-13.0");
  EXPECT_EQ(choice(inventory), "12.9 gcc 12");
  EXPECT_EQ(first_finding(inventory).message,
            "CUDA_HOME is replaced: PyTorch 2.10.0 needs CUDA 12, not 13.0");
  inventory.toolkits[0].origins.clear();
  inventory.variables.set("CUDA_HOME", ":/opt/cuda-13.0");
  EXPECT_EQ(first_finding(inventory).id.str(), "cuda-home-malformed");
}

TEST(Resolve, TheDriverLimitsOnlyWhatWillRunHere) {
  const Inventory inventory = with_gpu(machine({cuda_13_0()}, {gcc(12)}), 86, {12, 4});
  EXPECT_EQ(choice(inventory), "driver-too-old");
  EXPECT_EQ(choice(inventory, {.archs = {{90}}}), "13.0 gcc 12");
}

TEST(Resolve, TakesArchitecturesFromTheStrongestSource) {
  Inventory inventory = machine({cuda_13_0()}, {gcc(12)});
  EXPECT_EQ(archs(inventory), "7.5, 8.0, 8.6, 8.9, 9.0, 10.0, 12.0+PTX");
  inventory = with_torch(inventory, {13, 0});
  EXPECT_EQ(archs(inventory), "7.5, 8.0, 9.0+PTX");
  inventory = with_gpu(with_gpu(inventory, 90), 86);
  EXPECT_EQ(archs(inventory), "8.6, 9.0");
  inventory.variables.set("TORCH_CUDA_ARCH_LIST", "6.0;8.0");
  EXPECT_EQ(archs(inventory), "8.6, 9.0");
  EXPECT_EQ(first_finding(inventory).id.str(), "arch-removed-from-toolkit");
  inventory.variables.set("TORCH_CUDA_ARCH_LIST", "Ampere");
  EXPECT_EQ(archs(inventory), "8.0, 8.6+PTX");
  EXPECT_EQ(archs(inventory, {.archs = {{75}}}), "7.5");
  EXPECT_EQ(choice(inventory, {.archs = {{120}}}), "torch-unknown-arch");
}

TEST(Resolve, ReachesANewerGpuThroughPtxOnlyIfNothingIsNative) {
  EXPECT_EQ(archs(with_gpu(machine({cuda_11_5()}, {gcc(10)}), 89)), "8.6");
  EXPECT_EQ(archs(with_gpu(machine({cuda_12_4()}, {gcc(12)}), 120)), "9.0+PTX");
  EXPECT_EQ(choice(with_gpu(machine({cuda_12_4({origin_default}), cuda_12_9()}, {gcc(12)}), 120)),
            "12.9 gcc 12");
}

TEST(Resolve, FindsAWorkingSetExactlyWhenOneExistsAndAccountsForTheRest) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    Inventory inventory = machine({}, {});
    for (const CudaToolkit& toolkit : {cuda_12_4(), cuda_12_9(), cuda_13_0()}) {
      inventory.toolkits.insert(inventory.toolkits.end(), random() % 2, toolkit);
    }
    for (int series = 13; series <= 16; ++series) {
      inventory.compilers.insert(inventory.compilers.end(), random() % 2, gcc(series));
    }
    const int sm = std::array{61, 86, 90}[random() % 3];
    const int driver = 12 + static_cast<int>(random() % 2);
    inventory = with_gpu(inventory, sm, {driver, 0});
    const auto works = [&](const CudaToolkit& toolkit, const HostCompiler& compiler) {
      return compiler.version.part(0) <= toolkit.limits.max_gcc &&
             std::ranges::contains(toolkit.archs, Arch{sm}) && toolkit.version.part(0) <= driver;
    };
    bool exists = false;
    for (const CudaToolkit& toolkit : inventory.toolkits) {
      for (const HostCompiler& compiler : inventory.compilers) {
        exists = exists || works(toolkit, compiler);
      }
    }
    const Resolution resolution = resolve(inventory, {}, {});
    ASSERT_EQ(resolution.toolchain.has_value(), exists) << round;
    ASSERT_EQ(has_errors(resolution.findings), !exists) << round;
    if (exists) {
      EXPECT_TRUE(works(resolution.toolchain->cuda, resolution.toolchain->host));
      EXPECT_EQ(resolution.rejected.size() + 2, inventory.toolkits.size() + inventory.compilers.size());
    }
    for (const Finding& finding : resolution.findings) {
      EXPECT_FALSE(finding.fix.empty()) << finding.id.str();
    }
  }
}

Strings errors_of(const Inventory& inventory, const Project& project, bool require_gpu = false) {
  Strings ids;
  for (const Finding& finding :
       check_machine(inventory, project, resolve(inventory, project, {}), require_gpu)) {
    if (finding.severity == Severity::Error) {
      ids.push_back(finding.id.str());
    }
  }
  return ids;
}

TEST(Checks, FailOnlyWhatTheProjectNeeds) {
  const Project extension{.folder = "/p", .torch = TorchUse::Required};
  Inventory inventory = with_torch(machine({cuda_12_9()}, {gcc(12)}), {12, 9});
  EXPECT_EQ(errors_of(inventory, extension), Strings());
  EXPECT_EQ(errors_of(inventory, extension, true), Strings{"no-gpu"});
  EXPECT_EQ(errors_of(with_gpu(inventory, 120), extension), Strings{"no-kernel-image"});
  inventory.python->has_headers = false;
  inventory.python->torch->cuda = {};
  EXPECT_EQ(errors_of(inventory, extension), (Strings{"python-dev-files-missing", "torch-without-cuda"}));
  EXPECT_EQ(errors_of(inventory, {}), Strings());
}

}  // namespace
}  // namespace gpubuild
