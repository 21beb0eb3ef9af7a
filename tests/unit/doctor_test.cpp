#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/path.h"
#include "doctor/checks/checks.h"
#include "explain/explanation.h"
#include "fix/plan.h"
#include "fix/toolchain_plan.h"
#include "model/compatibility.h"
#include "platform/writing.h"
#include "smoke/causes.h"
#include "support/machines.h"

namespace gpubuild {
namespace {

Project torch_extension() {
  return {.builds = {{&setuptools_system(), "setup.py"}}, .torch = TorchUse::Required};
}

TEST(Checks, NameWhatAnExtensionLacks) {
  Inventory inventory = with_torch(machine({cuda_12_4()}, {gcc(12)}), {12, 4});
  inventory.toolkits[0].headers.clear();
  const Findings findings =
      check_machine(inventory, torch_extension(), resolve(inventory, torch_extension(), {}), false);
  EXPECT_TRUE(has_finding(findings, "setuptools-missing"));
  EXPECT_TRUE(has_finding(findings, "ninja-missing"));
  EXPECT_TRUE(has_finding(findings, "cuda-dev-headers-missing"));
  EXPECT_TRUE(has_finding(resolve(machine({cuda_12_4()}, {}), {}, {}).findings, "host-cxx-missing"));
}

TEST(Fix, AddsBuildToolsOnlyToAnEnvironment) {
  const TempFolder prefix;
  Inventory inventory = with_torch(machine({cuda_12_4()}, {gcc(12)}), {12, 4});
  inventory.python->prefix = prefix.path();
  inventory.python->packages["pip"] = {25};
  EXPECT_TRUE(fix::make_plan(inventory, torch_extension(), {}, {}).actions.empty());
  write_file(join_path(prefix.path(), "pyvenv.cfg"), "");
  const fix::Plan plan = fix::make_plan(inventory, torch_extension(), {}, {});
  ASSERT_EQ(plan.actions.size(), 2U);
  EXPECT_EQ(plan.actions[1].command,
            (Strings{"/env/bin/python", "-m", "pip", "install", "--no-deps", "setuptools"}));
  EXPECT_TRUE(plan.left.empty());
}

TEST(Fix, FindsAToolkitForEveryArchitectureOfTheTable) {
  for (const Arch& arch : compatibility().releases.back().archs) {
    const auto plan = fix::plan_toolchain(machine({}, {gcc(12)}), {}, {.archs = {arch}}, {.conda = true});
    EXPECT_TRUE(plan) << arch.code();
  }
}

TEST(Causes, TheProofAndExplainNameOneCauseAlike) {
  for (const char* said : {"host_config.h:1: error: #error -- unsupported clang version!",
                           "cc1plus: out of memory allocating 8 bytes",
                           "nvcc warning : error-prone\nfatal error: error writing to /tmp/a.s: No space "
                           "left on device\nmore"}) {
    const smoke::Failure failure = smoke::compile_failure({ProcessResult::End::Exited, 1, said});
    EXPECT_EQ(failure.cause, explain_failure(said).findings.at(0).id) << said;
    EXPECT_FALSE(failure.reason.contains("warning") || failure.reason.contains("more")) << failure.reason;
  }
}

TEST(Causes, ALongerErrorNameBeatsAPartOfIt) {
  EXPECT_EQ(smoke::cause_of_kind("cudaErrorStubLibrary").str(), "driver-not-working");
  EXPECT_EQ(smoke::cause_of_kind("library").str(), "cuda-library-failed");
  EXPECT_EQ(smoke::cause_of_kind("CUDA_ERROR_NO_BINARY_FOR_GPU"),
            smoke::cause_of_kind("cudaErrorNoKernelImageForDevice"));
  EXPECT_EQ(smoke::cause_of_kind("cudaErrorNotYetInvented").str(), "kernel-fault");
}

}  // namespace
}  // namespace gpubuild
