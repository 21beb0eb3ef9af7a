#include <gmock/gmock.h>

#include "base/error.h"
#include "smoke/causes.h"
#include "smoke/health.h"
#include "smoke/programs.h"
#include "support/scratch.h"

namespace gpubuild::smoke {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

std::string built_for(std::string_view list, const std::vector<int>& sms) {
  std::vector<Gpu> gpus;
  std::ranges::transform(sms, std::back_inserter(gpus), [](int sm) { return Gpu{.sm = sm}; });
  return describe(archs_for(*parse_archs(list), gpus));
}

TEST(SmokeArchs, OnlyWhatTheGpusLoadIsBuilt) {
  EXPECT_EQ(built_for("7.5,8.0,8.6,9.0+PTX", {89}), "8.6");
  EXPECT_EQ(built_for("7.5,8.0,8.6,9.0+PTX", {75, 120, 75}), "7.5, 9.0+PTX");
  EXPECT_EQ(built_for("7.5+PTX,8.0", {86}), "8.0");
  EXPECT_EQ(built_for("7.5,8.0", {90}), "8.0");
  EXPECT_EQ(built_for("7.5,8.0,12.0+PTX", {}), "12.0+PTX");
}

Group group_from(std::string_view source) {
  const Scratch scratch;
  scratch.write("own.cu", source);
  Suite suite = load_suite(scratch.path());
  keep_matching(suite, {"own."});
  return suite.groups.at(0);
}

TEST(SmokeSuite, ReadsNamesAndNeedsHoweverTheFileWasSaved) {
  for (const char* source :
       {"// build: cuda 11.1\n// build: ptx\nCHECK(a) {}\n// CHECK(no)\nCHECK(b) {}",
        "\xEF\xBB\xBF// build: cuda 11.1\r\n// build:\tptx \r\n  CHECK (a) {}\r\nCHECK( b )\r\n"}) {
    const Group group = group_from(source);
    EXPECT_THAT(group.checks, ElementsAre("own.a", "own.b"));
    EXPECT_EQ(group.oldest_cuda.str(), "11.1");
    EXPECT_EQ(group.code, Group::Code::PtxOnly);
  }
}

TEST(SmokeSuite, RefusesWhatWouldSilentlyNotRun) {
  const auto expect_refusal = [](std::string_view source, const char* words) {
    EXPECT_THAT([&] { group_from(source); }, ThrowsMessage<Error>(HasSubstr(words)));
  };
  expect_refusal("int x;", "holds no check");
  expect_refusal("CHECK(a) {} CHECK(b) {}", "own.cu:1: CHECK must start its line");
  expect_refusal("CHECK(a) {}\nCHECK(a) {}", "own.cu:2: a check needs a name of its own");
  expect_refusal("// build: ful\nCHECK(a) {}", "own.cu:1: the needs are");
  expect_refusal(std::string_view("\xFF\xFE/\0/\0", 6), "not UTF-8");
}

TEST(SmokeFlags, FollowTheToolkitAndTheHostCompiler) {
  const Inventory inventory;
  Toolchain toolchain{.cuda = {.version = {10, 2}}, .host = {.path = "/usr/bin/g++-8"}};
  const BuildTarget target{toolchain, inventory, *parse_archs("7.5+PTX")};
  EXPECT_THAT(compile_flags({}, target), Contains("-std=c++11"));
  EXPECT_THAT(compile_flags({.uses_thrust = true}, target), Contains("-std=c++14"));
  EXPECT_THAT(compile_flags({.code = Group::Code::NativeOnly}, target),
              Not(Contains(HasSubstr("code=compute"))));
  EXPECT_THAT(compile_flags({.code = Group::Code::PtxOnly}, target), Not(Contains(HasSubstr("code=sm"))));

  toolchain = {.os = Os::Windows,
               .cuda = {.version = {13, 2}},
               .host = {.kind = CompilerKind::Msvc, .path = "C:\\VS 2022\\cl.exe"}};
  EXPECT_THAT(compile_flags({}, target), Not(Contains(StartsWith("-std"))));
  EXPECT_THAT(compile_flags({.uses_thrust = true}, target), Contains("-std=c++17"));
  EXPECT_THAT(common_nvcc_flags(toolchain, Variables(Os::Windows)),
              IsSupersetOf({"C:\\VS 2022\\cl.exe", "-Xcompiler=/EHsc", "-Xcompiler=/Zc:preprocessor"}));
}

TEST(SmokeFlags, PtxIsSkippedForADriverOlderThanTheToolkit) {
  const Toolchain toolchain{.cuda = {.version = {12, 9, 86}}};
  Inventory inventory{.driver = Driver{.cuda = {12, 4}}};
  const Group ptx{.code = Group::Code::PtxOnly};
  EXPECT_THAT(obstacle_to(ptx, {toolchain, inventory}), HasSubstr("a driver for CUDA 12.4"));
  inventory.driver->cuda = {12, 9};
  EXPECT_EQ(obstacle_to(ptx, {toolchain, inventory}), "");
}

TEST(SmokeHealth, ThrottlingMattersOnlyWhenTheCardIsSlow) {
  Reading reading{
      .timing = {.check = "gemm.speed", .seconds = 1, .flops = 1, .peak = 5},
      .state = {.throttle_reasons = 0x04, .link_width = 16, .full_link_width = 16, .processes = 1}};
  EXPECT_TRUE(health_findings({}, {reading}).empty());
  reading.timing.slow = true;
  const Findings findings = health_findings({}, {reading});
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].message, testing::EndsWith("is slow: it is throttled at its power limit"));
  EXPECT_THAT(findings[0].evidence, HasSubstr("20% of the card's peak"));
}

}  // namespace
}  // namespace gpubuild::smoke
