#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/parallel.h"
#include "platform/file_lock.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"
#include "platform/windows_only.h"
#include "support/scratch.h"

namespace gpubuild {
namespace {

using namespace std::chrono_literals;

Command batch(const Scratch& scratch, const std::string& name, const std::string& lines) {
  return {.program = scratch.write(name, replace_all("@echo off\n" + lines + "\n", "\n", "\r\n")),
          .environment = process_environment()};
}

TEST(WindowsFiles, WorkBeyond260Characters) {
  const Scratch scratch;
  const std::string folder = join(Strings(8, std::string(60, 'd')), "/");
  const std::string path = scratch.write(folder + "/a.cu", "1");
  write_file(path, "22");
  EXPECT_EQ(read_file(path), "22");
  EXPECT_EQ(find_paths(scratch.at(folder), "*.CU"), Strings{path});
  EXPECT_TRUE(real_path(path).ends_with("d\\a.cu"));
  const std::string top = scratch.at(std::string(60, 'd'));
  {
    const FileLock lock(path);
  }
  remove_path(top);
  EXPECT_EQ(kind_of(top), FileKind::Missing);
}

TEST(WindowsFiles, AStampChangesWithinASecond) {
  const Scratch scratch;
  const std::string path = scratch.write("f", "");
  append_file(path, "1");
  const std::string stamp = file_stamp(path);
  std::this_thread::sleep_for(50ms);
  write_file(path, "2");
  EXPECT_NE(file_stamp(path), stamp);
}

TEST(WindowsFiles, TheNullDeviceTakesOutput) {
  EXPECT_EQ(kind_of("NUL"), FileKind::Other);
  EXPECT_NO_THROW(write_file("NUL", "text"));
}

TEST(WindowsProcess, ReportsOutputAndExitCodeFromManyThreads) {
  const Scratch scratch;
  const Command script = batch(scratch, "é (x86) & 1%.bat", "echo %1\nexit /b 3");
  parallel_for(8, 4, [&](std::size_t index) {
    Command command = script;
    command.arguments = {std::to_string(index)};
    const ProcessResult result = run_process(command);
    EXPECT_EQ(result.output, std::to_string(index) + "\r\n");
    EXPECT_EQ(result.exit_code, 3);
  });
  EXPECT_EQ(run_process({.program = scratch.at("absent.exe")}).end, ProcessResult::End::NotStarted);
}

TEST(WindowsProcess, ATimeLimitEndsGrandchildren) {
  const Scratch scratch;
  batch(scratch, "inner.bat", ":again\necho x>> ticks\ngoto again");
  Command command = batch(scratch, "outer.bat", "cmd /c .\\inner.bat");
  command.folder = scratch.path();
  command.time_limit = 3s;
  ASSERT_EQ(run_process(command).end, ProcessResult::End::TimedOut);
  std::this_thread::sleep_for(300ms);
  const auto ticks = file_size(scratch.at("ticks"));
  ASSERT_TRUE(ticks);
  std::this_thread::sleep_for(300ms);
  EXPECT_EQ(file_size(scratch.at("ticks")), ticks);
}

TEST(WindowsProcess, CapturesVariablesOutsideTheCodePage) {
  const Scratch scratch;
  Command command = batch(scratch, "100% (x).bat", "echo hello\nset \"COPY=%WORD%\"");
  command.environment.set("WORD", "é日本");
  const BatchRun run = run_batch_file(command);
  EXPECT_EQ(trim(run.result.output), "hello");
  EXPECT_FALSE(run.variables_before.contains("COPY="));
  EXPECT_TRUE(run.variables_after.contains("\nCOPY=é日本\r\n"));
}

TEST(WindowsRegistry, ReadsValuesAndKeys) {
  const std::string key = R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
  EXPECT_FALSE(registry_values(key, "CurrentVersion").empty());
  EXPECT_FALSE(registry_subkeys(key).empty());
  EXPECT_TRUE(registry_values(key, "NoSuchValue").empty());
}

}  // namespace
}  // namespace gpubuild
