#include "builder/log.h"

#include <fmt/format.h>

#include "base/credentials.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "explain/explanation.h"
#include "platform/files.h"
#include "platform/log.h"
#include "platform/writing.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

constexpr std::size_t longest_line = 1 << 16;
constexpr std::size_t longest_shown = 240;
constexpr std::size_t most_complaints = 200;
constexpr std::size_t lines_shown = 4;

}  // namespace

std::string progress_of(std::string_view line) {
  const std::string_view counter = line.starts_with('[') ? line.substr(0, line.find(']') + 1) : "";
  const bool counts =
      counter.size() > 2 && counter.find_first_not_of("[] /%0123456789") == std::string_view::npos;
  const std::vector<std::string_view> words = split(
      before(line, " ").ends_with("nvcc") && !line.contains(" -c ") ? line : after(line, " -c "), " '\"");
  for (std::string_view word : words) {
    if (word.ends_with(".cu") || word.ends_with(".cpp") || word.ends_with(".cc") || word.ends_with(".c")) {
      return std::string(trim(fmt::format("{} {}", counts ? counter : "", file_name(word))));
    }
  }
  return std::string(counts ? line.substr(0, 100) : "");
}

BuildLog::BuildLog(const std::string& project)
    : project_(project), path_(prepared_state_path(project, "build.log")) {
  remove_path(path_);
  write("");
}

ProcessResult BuildLog::run(Command command) {
  last_lines_.clear();
  complaints_.clear();
  reader_.emplace();
  Strings words{command.program};
  append(words, command.arguments);
  write(fmt::format("$ {}\n", command_line(words, command.environment.os())));
  command.on_output = [this](std::string_view output) { take_output(output); };
  ProcessResult result = run_process(command);
  if (!partial_line_.empty()) {
    take_output("\n");
  }
  facts_ = reader_->finish();
  facts_.succeeded = false;
  return result;
}

// A build's own clean step may remove the log's folder at any time. Compilers quote private sources.
void BuildLog::write(std::string_view text) const {
  append_private_file(prepared_state_path(project_, "build.log"), without_credentials(text));
}

void BuildLog::take_output(std::string_view output) {
  // In whole lines, or a password could be split.
  unwritten_ += output;
  const std::size_t whole = unwritten_.size() > longest_line ? unwritten_.size() : unwritten_.rfind('\n') + 1;
  write(std::string_view(unwritten_).substr(0, whole));
  unwritten_.erase(0, whole);
  reader_->feed(output);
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
  if (line.ends_with("(ignored)")) {  // the Makefile calls that step optional
    std::erase_if(complaints_, [](const std::string& earlier) { return earlier.contains(": *** "); });
  }
  if (complaints_.size() < most_complaints &&
      (contains_any(line, {": error", ": fatal error", "nvcc fatal", "nvcc: No such file", "nvcc: not found",
                           "nvcc: command not found", "ptxas error", "ptxas fatal", "nvlink error",
                           "nvlink fatal", "ninja: build stopped"}) ||
       (line.contains(": *** ") && before(line, ":").contains("make") && !line.contains("clean")) ||
       (line.contains("building extension") && line.contains("failed")))) {
    complaints_.emplace_back(line.substr(0, 4 * longest_shown));
  }
  if (const std::string progress = progress_of(line); !progress.empty()) {
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    log::progress(fmt::format("{:>4} s  {}", seconds.count(), progress));
    return;
  }
  if (line.empty()) {
    return;
  }
  last_lines_.emplace_back(line.substr(0, longest_shown));
  if (last_lines_.size() > lines_shown) {
    last_lines_.erase(last_lines_.begin());
  }
}

Explanation BuildLog::explanation() const {
  return explain_log(facts_);
}

Finding BuildLog::failure(const std::string& what, const ProcessResult& result) const {
  const auto [causes, first_error, error_comes_first] = explanation();
  if (causes.empty()) {
    return {"build-failed", Severity::Error, fmt::format("{} {}", what, result.describe_end()),
            first_error.empty() ? join(last_lines_, "\n") : first_error, "the full log is " + path_};
  }
  Finding root = causes.front();
  root.fix +=
      fmt::format("\nThe full log is {}{}", path_,
                  causes.size() > 1 || error_comes_first ? "; `gpubuild explain` finds more in it." : "");
  return root;
}

}  // namespace gpubuild
