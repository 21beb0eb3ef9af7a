#include <gmock/gmock.h>

#include <random>

#include "platform/host.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {
namespace {

using testing::ElementsAre;

// Runs a shell script as the suite's program. `say TYPE CHECK...` prints a record.
Strings outcomes(const std::string& body, const Strings& checks = {"a", "b"}, int hang_limit = 20000) {
  const std::string say =
      R"(say() { printf @smoke; printf '\t%s' "$@"; echo; }; pass() { say start $1; say passed $1; };)";
  DeviceRun run;
  run_checks(
      {.program = "/bin/sh", .arguments = {"-c", say + body, "suite"}, .environment = process_environment()},
      checks, std::chrono::milliseconds(hang_limit), run);
  Strings seen;
  for (const CheckResult& result : run.results) {
    seen.emplace_back(result.cause.empty() ? std::string(name_of(result.status)) : result.cause.str());
  }
  return seen;
}

TEST(SmokeRunner, OnlyAnAnnouncedPassAndACleanEndCount) {
  EXPECT_THAT(outcomes("echo noise; pass a; pass b"), ElementsAre("passed", "passed"));
  EXPECT_THAT(outcomes("exit 0"), ElementsAre("program-failed", "program-failed"));
  EXPECT_THAT(outcomes("say passed a; say passed b"), ElementsAre("program-failed", "program-failed"));
  EXPECT_THAT(outcomes("pass a"), ElementsAre("passed", "program-failed"));
  EXPECT_THAT(outcomes("pass a; pass b; exit 1"), ElementsAre("passed", "program-crashed"));
  EXPECT_THAT(outcomes("say start a; say failed a wrong why; say passed a; pass b; exit 1"),
              ElementsAre("wrong-result", "passed"));
  EXPECT_THAT(outcomes("echo \"version GLIBCXX_3.4.32 not found\"; exit 1", {"a"}),
              ElementsAre("libstdcxx-too-old"));
}

TEST(SmokeRunner, GivesUpOnACardThatAlwaysHangs) {
  EXPECT_THAT(outcomes("[ $1 != d ] || pass d; say start $1; sleep 60", {"a", "b", "c", "d"}, 500),
              testing::Each("kernel-hang"));
}

TEST(SmokeRunner, EachCheckGetsTheResultOfItsOwnFate) {
  const std::vector<std::pair<std::string, std::string>> fates = {
      {"say passed $c", "passed"},
      {"say skipped $c why", "skipped"},
      {"say failed $c wrong why; code=1", "wrong-result"},
      {"say failed $c cudaErrorIllegalAddress why; exit 1", "kernel-fault"},
      {"kill -9 $$", "program-crashed"},
      {"say passed other; exit 0", "program-crashed"}};
  std::mt19937 random(5);
  for (int round = 0; round < 25; ++round) {
    const Strings checks = {"a", "b", "c", "d", "e"};
    std::string cases;
    Strings wanted;
    for (const std::string& check : checks) {
      const auto& [action, outcome] = fates[random() % fates.size()];
      cases += check + ") " + action + ";; ";
      wanted.push_back(outcome);
    }
    EXPECT_EQ(outcomes("for c; do say start $c; case $c in " + cases + "esac; done; exit ${code:-0}", checks),
              wanted)
        << cases;
  }
}

}  // namespace
}  // namespace gpubuild::smoke
