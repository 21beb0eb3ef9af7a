#include <gtest/gtest.h>

#include "base/error.h"
#include "detect/gpus.h"
#include "detect/headers.h"
#include "model/inventory.h"
#include "model/tool_names.h"
#include "report/ci.h"
#include "support/machines.h"

namespace gpubuild {
namespace {

TEST(HostConfig, ReadsOnlyTheConditionsThatStopACompile) {
  const std::string header = R"(
#if (__GRCO_CLANG_COMPILER__ == 1) && ((__clang_major__ < 16) || (__clang_major__ > 17))
#error -- unsupported Grace clang version!
#endif
#if __GNUC__ > 14

#error -- unsupported GNU version!
#endif /* __GNUC__ > 12 */
#if (__clang_major__ >= 20) || (__clang_major__ < 3)
#error -- unsupported clang version!
#endif
#if _MSC_VER < 1910 || _MSC_VER >= 1950
#error -- unsupported Microsoft Visual Studio version!
#elif _MSC_VER >= 1910 && _MSC_VER < 1910
#pragma message("old")
#endif
)";
  for (const std::string& text : {header, replace_all(header, "\n", "\r\n")}) {
    const HostLimits limits = parse_host_config(text);
    EXPECT_EQ(limits.max_gcc, 14);
    EXPECT_EQ(limits.max_clang.str(), "19");
    EXPECT_EQ(limits.min_msvc, 1910);
    EXPECT_EQ(limits.max_msvc, 1949);
  }
  EXPECT_EQ(parse_host_config("#if _MSC_VER < 1600 || _MSC_VER > 1911\n#error no\n").max_msvc, 1911);
  EXPECT_FALSE(parse_host_config("#if __GNUC__ > 14\n//#error -- unsupported GNU version!\n#endif").max_gcc);
}

TEST(MathFunctions, TellsARepairedHeader) {
  EXPECT_EQ(parse_noexcept_functions("double rsqrt(double x);\ndouble cospi(double x) noexcept (true);"),
            Strings{"cospi"});
}

TEST(CompilerNames, PairsTheTwoDrivers) {
  EXPECT_EQ(compiler_names("x86_64-conda-linux-gnu-cc")->cxx, "x86_64-conda-linux-gnu-c++");
  EXPECT_EQ(compiler_names("g++-12")->c, "gcc-12");
  EXPECT_EQ(compiler_names("gcc13")->cxx, "g++13");
  EXPECT_EQ(compiler_names("clang-19")->cxx, "clang++-19");
  for (const char* other : {"gcc-ar-12", "clang-format", "c++filt", "nvcc", "12", ""}) {
    EXPECT_FALSE(compiler_names(other)) << other;
  }
  EXPECT_FALSE(is_native_prefix("x86_64-w64-mingw32-", "x86_64"));
  EXPECT_FALSE(is_native_prefix("aarch64-linux-gnu-", "x86_64"));
}

TEST(NvccFlags, FindsTheHostCompilerInEverySpelling) {
  for (const char* flags :
       {"-O2 -ccbin /a/g++ -g", "-O2 -ccbin=/a/g++ -g", " -O2 --compiler-bindir \"/a/g++\" -g"}) {
    EXPECT_EQ(parse_nvcc_flags(flags).host_compiler, "/a/g++");
    EXPECT_EQ(parse_nvcc_flags(flags).others, (Strings{"-O2", "-g"}));
  }
}

std::string visible(const std::string& list, const std::string& order = "PCI_BUS_ID") {
  std::vector<Gpu> gpus{
      {.uuid = "GPU-aa1", .sm = 61}, {.uuid = "GPU-aa2", .sm = 90}, {.uuid = "GPU-bb", .sm = 86}};
  Variables environment;
  environment.set("CUDA_VISIBLE_DEVICES", list);
  environment.set("CUDA_DEVICE_ORDER", order);
  mark_visible(gpus, environment);
  std::string marks;
  for (const Gpu& gpu : gpus) {
    marks += gpu.visible ? 'x' : '-';
  }
  return marks;
}

TEST(VisibleDevices, FollowCudasRules) {
  EXPECT_EQ(visible("2,0"), "x-x");
  EXPECT_EQ(visible("0,7,1"), "x--");
  EXPECT_EQ(visible(""), "---");
  EXPECT_EQ(visible("-1"), "---");
  EXPECT_EQ(visible("GPU-b,GPU-aa,0"), "--x");
  EXPECT_EQ(visible("MIG-GPU-aa2/1/0"), "-x-");
  EXPECT_EQ(visible("0", "FASTEST_FIRST"), "-x-");
}

TEST(InventoryJson, RoundTrips) {
  Inventory inventory = with_gpu(with_torch(machine({cuda_12_4({"PATH"})}, {gcc(12)}), {12, 4}), 86);
  inventory.variables.set("CC", "gcc \"é\"");
  const std::string text = inventory_document(inventory);
  const Inventory again = parse_inventory(text, "saved");
  EXPECT_EQ(inventory_document(again), text);
  EXPECT_EQ(again.toolkits.at(0).limits.max_gcc, 13);
  EXPECT_EQ(again.python->torch->cuda.str(), "12.4");
  EXPECT_EQ(again.variables.get("CC"), "gcc \"é\"");
}

TEST(InventoryJson, NamesWhatIsWrong) {
  const auto complaint = [](const std::string& text) -> std::string {
    try {
      return inventory_document(parse_inventory(text, "m.json"));
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_EQ(complaint(R"({"schema": 1, "os": "linux", "gpus": [{"sm": "9"}]})"),
            R"(m.json: "gpus.0.sm" must be a whole number)");
  EXPECT_EQ(complaint(R"({"schema": 2, "os": "linux"})"),
            "m.json: the document was written by a newer gpubuild");
  EXPECT_TRUE(complaint("{}").contains("is not the output of"));
  EXPECT_TRUE(complaint(std::string(100000, '[')).contains("levels deep"));
}

TEST(Redaction, HidesNamesAndLeavesADocumentReadable) {
  Variables environment;
  environment.set("HOME", "/root");
  EXPECT_EQ(redact(R"("root": "/root/sysroot on node7.lab")", environment, "node7.lab"),
            R"("root": "/USER/sysroot on HOST")");
  for (const char* name : {"linux", "gcc", "1", "true", "conda"}) {
    environment.set("USER", name);
    const Inventory inventory = machine({cuda_12_4()}, {gcc(12)});
    const Inventory again = parse_inventory(redact(inventory_document(inventory), environment, name), name);
    EXPECT_EQ(again.toolkits.at(0).version.str(), "12.4.131");
  }
}

}  // namespace
}  // namespace gpubuild
