#include "build/build_log.h"

#include <fmt/core.h>

#include "base/lists.h"
#include "base/log.h"
#include "base/path.h"
#include "base/quoting.h"
#include "platform/writing.h"
#include "project/state_folder.h"

namespace gpubuild {
namespace {

constexpr std::size_t longest_line = 1 << 16;
constexpr std::size_t longest_shown = 240;
constexpr std::size_t lines_shown = 4;

bool reports_error(std::string_view line) {
  for (const char* marker :
       {": error", "fatal error", "nvcc fatal", "ptxas fatal", "undefined reference", "CMake Error"}) {
    if (contains(line, marker)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string progress_of(std::string_view line) {
  const std::string_view counter = line.starts_with('[') ? line.substr(0, line.find(']') + 1) : "";
  const bool counts =
      counter.size() > 2 && counter.find_first_not_of("[] /%0123456789") == std::string_view::npos;
  const std::vector<std::string_view> words = split(after(line, " -c "), " '\"");
  for (std::string_view word : words) {
    if (word.ends_with(".cu") || word.ends_with(".cpp") || word.ends_with(".cc") || word.ends_with(".c")) {
      return std::string(trim(fmt::format("{} {}", counts ? counter : "", file_name(word))));
    }
  }
  return std::string(counts ? line.substr(0, 100) : "");
}

BuildLog::BuildLog(const std::string& project) : path_(prepared_state_path(project, "build.log")) {
  write_file(path_, "");
}

ProcessResult BuildLog::run(Command command) {
  first_error_.clear();
  last_lines_.clear();
  Strings words{command.program};
  append(words, command.arguments);
  append_file(path_, fmt::format("$ {}\n", command_line(words, command.environment.os())));
  command.on_output = [this](std::string_view output) { take_output(output); };
  ProcessResult result = run_process(command);
  if (!partial_line_.empty()) {
    take_output("\n");
  }
  return result;
}

void BuildLog::take_output(std::string_view output) {
  append_file(path_, output);
  while (!output.empty()) {
    const std::string_view piece = before(output, "\n");
    partial_line_.append(piece.substr(0, longest_line - partial_line_.size()));
    if (piece.size() < output.size()) {
      take_line(trim(partial_line_));
      partial_line_.clear();
    }
    output = after(output, "\n");
  }
}

void BuildLog::take_line(std::string_view line) {
  log::detail(line);
  if (const std::string progress = progress_of(line); !progress.empty()) {
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    log::progress(fmt::format("{:>4} s  {}", seconds.count(), progress));
    return;
  }
  if (line.empty()) {
    return;
  }
  if (first_error_.size() < lines_shown && (!first_error_.empty() || reports_error(line))) {
    first_error_.emplace_back(line.substr(0, longest_shown));
  }
  last_lines_.emplace_back(line.substr(0, longest_shown));
  if (last_lines_.size() > lines_shown) {
    last_lines_.erase(last_lines_.begin());
  }
}

Finding BuildLog::failure(const std::string& what, const ProcessResult& result) const {
  return {"build-failed", Severity::Error, fmt::format("{} {}", what, result.describe_end()),
          join(first_error_.empty() ? last_lines_ : first_error_, "\n"), "the full log is " + path_};
}

}  // namespace gpubuild
