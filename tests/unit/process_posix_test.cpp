#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "base/parallel.h"
#include "base/quoting.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"
#include "support/scratch.h"

namespace gpubuild {
namespace {

using namespace std::chrono_literals;
using End = ProcessResult::End;

Command shell(const std::string& script) {
  return {.program = "/bin/sh", .arguments = {"-c", script}, .environment = process_environment()};
}

TEST(Process, ReportsOutputAndExitCode) {
  const ProcessResult result = run_process(shell("echo out; echo err >&2; exit 7"));
  EXPECT_EQ(result.output, "out\nerr\n");
  EXPECT_EQ(result.exit_code, 7);
  EXPECT_EQ(run_process(shell("kill -9 $$")).exit_code, 137);
  EXPECT_EQ(run_process({.program = "/no/such/program"}).end, End::NotStarted);
}

TEST(Process, PassesAnyWordThroughArgumentsVariablesAndShellQuoting) {
  std::mt19937 random(2);
  const std::string alphabet = "a '\"$`\\\n*?~#!=;&|(){}\xc3\xa9";
  for (int round = 0; round < 60; ++round) {
    std::string word;
    for (auto left = random() % 8; left > 0; --left) {
      word += alphabet[random() % alphabet.size()];
    }
    Command command = shell(R"(printf '<%s>' "$1" "$WORD" )" + quote_for_sh(word));
    command.arguments.insert(command.arguments.end(), {"sh", word});
    command.environment.set("WORD", word);
    EXPECT_EQ(run_process(command).output, "<" + join({word, word, word}, "><") + ">");
  }
}

TEST(Process, ATimeLimitEndsGrandchildren) {
  Command command = shell("sleep 100 & echo $!; wait");
  command.time_limit = 1s;
  const ProcessResult result = run_process(command);
  ASSERT_EQ(result.end, End::TimedOut);
  const auto alive = [&] {
    return try_read("/proc/" + std::string(trim(result.output)) + "/stat").value_or("").contains(") S ");
  };
  for (int wait = 0; wait < 500 && alive(); ++wait) {
    std::this_thread::sleep_for(10ms);
  }
  EXPECT_FALSE(alive());
}

TEST(Process, EndsASilentOrEndlessChild) {
  Command silent = shell("exec >&- 2>&-; sleep 100");
  silent.silence_limit = 100ms;
  EXPECT_EQ(run_process(silent).end, End::TimedOut);
  EXPECT_EQ(run_process(shell("yes")).end, End::Flooded);
}

TEST(Process, RunsFromManyThreads) {
  parallel_for(64, 16, [](std::size_t index) {
    EXPECT_EQ(run_process(shell("echo " + std::to_string(index))).output, std::to_string(index) + "\n");
  });
}

TEST(Process, NeverFindsAProgramThroughARelativeEntry) {
  const Scratch scratch;
  const std::string tool = scratch.script("tool", "");
  Variables environment;
  environment.set("PATH", ":.:../../../../../../../.." + scratch.path());
  EXPECT_FALSE(find_program("tool", environment));
  environment.set("PATH", scratch.path());
  EXPECT_EQ(find_program("tool", environment), tool);
}

}  // namespace
}  // namespace gpubuild
