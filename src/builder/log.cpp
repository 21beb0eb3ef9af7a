#include "builder/log.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "explain/explanation.h"
#include "explain/log_reader.h"
#include "platform/files.h"
#include "platform/input.h"
#include "platform/log.h"
#include "platform/writing.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

constexpr std::size_t longest_line = 1 << 16;
constexpr std::size_t longest_shown = 240;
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

BuildLog::BuildLog(const std::string& project) : path_(prepared_state_path(project, "build.log")) {
  write_file(path_, "");
}

ProcessResult BuildLog::run(Command command) {
  last_lines_.clear();
  Strings words{command.program};
  append(words, command.arguments);
  append_file(path_, fmt::format("$ {}\n", command_line(words, command.environment.os())));
  last_command_at_ = file_size(path_).value_or(0);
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
  last_lines_.emplace_back(line.substr(0, longest_shown));
  if (last_lines_.size() > lines_shown) {
    last_lines_.erase(last_lines_.begin());
  }
}

Explanation BuildLog::explanation() const {
  LogReader reader;
  std::uint64_t to_skip = last_command_at_;
  // A build's own clean target may have removed the log.
  if (is_file(path_)) {
    read_in_pieces(path_, [&](std::string_view piece) {
      const std::size_t skipped = std::min<std::uint64_t>(to_skip, piece.size());
      to_skip -= skipped;
      reader.feed(piece.substr(skipped));
    });
  }
  LogFacts facts = reader.finish();
  facts.succeeded = false;
  return explain_log(facts);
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
