#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "explain/explanation.h"
#include "explain/log_reader.h"
#include "model/finding.h"
#include "platform/process.h"

namespace gpubuild {

// Runs a build's commands, keeps all that they print in DIR/.gpubuild/build.log, and shows their progress.
class BuildLog {
 public:
  explicit BuildLog(const std::string& project);

  ProcessResult run(Command command);
  // Of the last command, which failed.
  Explanation explanation() const;
  // For the last command, which failed: the root cause in its output, or else its first error.
  Finding failure(const std::string& what, const ProcessResult& result) const;
  // The first few lines in which the last command said that a step failed, whatever its exit code.
  const Strings& complaints() const { return complaints_; }
  std::string_view last_line() const { return last_lines_.empty() ? std::string_view() : last_lines_.back(); }
  const std::string& path() const { return path_; }

 private:
  void take_output(std::string_view output);
  void take_line(std::string_view line);

  void write(std::string_view text) const;

  std::string project_;
  std::string path_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string partial_line_;
  std::string unwritten_;
  std::optional<LogReader> reader_;
  LogFacts facts_;  // of the last command
  Strings complaints_;
  Strings last_lines_;
};

// "[3/9] nms.cu" for a line in which Ninja, CMake's Makefiles or setuptools starts on a file; else empty.
// Pure.
std::string progress_of(std::string_view line);

}  // namespace gpubuild
