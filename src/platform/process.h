#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/variables.h"

namespace gpubuild {

struct Command {
  std::string program;  // a path; nothing is searched for
  Strings arguments;
  Variables environment;  // all of the child's variables
  std::string folder;     // the current one if empty
  // Passing either limit ends the whole process tree.
  std::optional<std::chrono::milliseconds> time_limit;
  std::optional<std::chrono::milliseconds> silence_limit;
  // For a long command: receives the output as it comes, instead of ProcessResult::output. Such a command
  // ends with this process, however that ends.
  std::function<void(std::string_view)> on_output;
  bool shares_input_and_output = false;  // this process's; the output is then stderr alone
};

struct ProcessResult {
  enum class End { Exited, NotStarted, TimedOut, Flooded };

  End end = End::NotStarted;
  int exit_code = -1;  // 128 + N after signal N
  std::string output;  // stdout and stderr together; for NotStarted, the reason

  bool ok() const { return end == End::Exited && exit_code == 0; }
  // "exited with 1", "did not finish in time", ...
  std::string describe_end() const;
};

// A child that prints more than this, with no on_output, is ended as Flooded.
inline constexpr std::size_t process_output_limit = std::size_t{8} << 20;

// Runs the command with an empty stdin and no terminal to ask at. Safe to call from several threads.
ProcessResult run_process(const Command& command);
// Gives the terminal to the command and returns its exit code, or on Linux becomes it. Throws Error if it
// cannot start.
int hand_over_to(const Command& command);

// What the user typed, as a command: a bare name is looked up on the environment's PATH, and a relative path
// starts from `folder`. Throws Error if there is no such program.
Command command_from(const Strings& words, const Variables& environment, const std::string& folder = "");

// The first match in the absolute entries of PATH. The current folder is never searched.
std::optional<std::string> find_program(const std::string& name, const Variables& environment);

}  // namespace gpubuild
