#include "smoke/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>

#include "explain/explanation.h"
#include "smoke/causes.h"

// kernels/suite/harness/main.cpp describes the records.
namespace gpubuild::smoke {
namespace {

using Clock = std::chrono::steady_clock;
using End = ProcessResult::End;

constexpr std::size_t longest_line = 2000;
constexpr int hangs_before_giving_up = 3;

CheckResult failed(const std::string& name, const Failure& failure) {
  return {.name = name, .status = Status::Failed, .reason = failure.reason, .cause = failure.cause};
}

double number(std::string_view text) {
  const double value = std::strtod(std::string(text).c_str(), nullptr);
  return std::isfinite(value) ? value : 0;
}

// Follows one process through its checks. A record that is out of turn counts for nothing.
class Transcript {
 public:
  Transcript(std::span<const std::string> checks, std::function<void(const Timing&)> on_timing)
      : checks_(checks), on_timing_(std::move(on_timing)) {}

  void take(std::string_view output) {
    for (const char c : output) {
      if (c == '\n') {
        take_line(trim(line_));
        line_.clear();
      } else if (line_.size() < longest_line) {
        line_ += c;
      }
    }
  }

  // At least one result, so that a restart always gets further.
  std::vector<CheckResult> conclude(const ProcessResult& process, std::chrono::milliseconds hang_limit) {
    const bool reported_failure = std::ranges::count(results_, Status::Failed, &CheckResult::status) > 0;
    const bool ended_cleanly = process.end == End::Exited && process.exit_code == (reported_failure ? 1 : 0);
    Failure failure{"program-crashed", "the program " + process.describe_end()};
    if (process.end == End::TimedOut) {
      failure = {"kernel-hang",
                 fmt::format("no answer for {:g} s", std::chrono::duration<double>(hang_limit).count())};
    }
    if (const std::string_view words = trim(line_).empty() ? last_words_ : trim(line_); !words.empty()) {
      failure.reason += fmt::format(", after printing: {}", words);
    }

    if (started_) {
      results_.push_back(failed(checks_[results_.size()], failure));
    } else if (results_.empty()) {
      const Findings causes = explain_failure(failure.reason).findings;
      failure.cause = causes.empty() ? FindingId("program-failed") : causes.front().id;
      for (const std::string& check : checks_) {
        results_.push_back(failed(check, failure));
      }
    } else if (!ended_cleanly && results_.back().status != Status::Failed) {
      results_.back() = failed(results_.back().name, failure);
    }
    return std::move(results_);
  }

 private:
  void take_line(std::string_view line) {
    const std::vector<std::string_view> fields = split(line, "\t");
    if (fields.size() < 3 || fields[0] != "@smoke") {
      last_words_ = line.empty() ? last_words_ : std::string(line);
    } else if (results_.size() < checks_.size() && fields[2] == checks_[results_.size()]) {
      take_record(fields[1], std::span(fields).subspan(3));
    }
  }

  void take_record(std::string_view type, std::span<const std::string_view> details) {
    const std::string& check = checks_[results_.size()];
    if (!started_) {
      started_ = type == "start" ? std::optional(Clock::now()) : std::nullopt;
    } else if (type == "passed") {
      finish({.name = check, .status = Status::Passed});
    } else if (type == "skipped" && !details.empty()) {
      finish({.name = check, .status = Status::Skipped, .reason = std::string(details[0])});
    } else if (type == "failed" && !details.empty()) {
      finish(failed(check, {cause_of_kind(details[0]), std::string(details.back())}));
    } else if (type == "timed" && details.size() == 6 && number(details[1]) > 0) {
      on_timing_({.check = check,
                  .size = std::string(details[0]),
                  .seconds = number(details[1]),
                  .bytes = number(details[2]),
                  .flops = number(details[3]),
                  .peak = number(details[4]),
                  .slow = details[5] == "slow"});
    }
  }

  void finish(CheckResult result) {
    result.seconds = std::chrono::duration<double>(Clock::now() - *started_).count();
    results_.push_back(std::move(result));
    started_.reset();
    last_words_.clear();
  }

  std::span<const std::string> checks_;
  std::function<void(const Timing&)> on_timing_;
  std::vector<CheckResult> results_;
  std::optional<Clock::time_point> started_;  // of the check in progress
  std::string line_;
  std::string last_words_;  // the latest line that was no record
};

// Whether another start would only fail in the same way.
bool is_hopeless(std::span<const CheckResult> results) {
  const FindingId cause = results.back().cause;
  const auto hung = [](const CheckResult& result) { return result.cause == "kernel-hang"; };
  return cause == "driver-too-old" || cause == "gpu-busy" ||
         (cause == "driver-not-working" && results.front().cause == cause) ||
         (results.size() >= hangs_before_giving_up &&
          std::ranges::all_of(results.last(hangs_before_giving_up), hung));
}

}  // namespace

Variables environment_for(const Gpu& gpu, Variables environment) {
  // A MIG instance is named by the user alone: its card's UUID would lead to another instance.
  if (!environment.get("CUDA_VISIBLE_DEVICES").contains("MIG-")) {
    environment.set("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    environment.set("CUDA_VISIBLE_DEVICES", gpu.uuid.empty() ? std::to_string(gpu.index) : gpu.uuid);
  }
  // The checks use one stream, and a context with one work queue starts in half the time.
  environment.set("CUDA_DEVICE_MAX_CONNECTIONS", "1");
  return environment;
}

std::string label_of(const Gpu& gpu) {
  return fmt::format("GPU {} ({}, compute capability {})", gpu.index, gpu.name, Arch{gpu.sm}.dotted());
}

void run_checks(const Command& program, const Strings& checks, std::chrono::milliseconds hang_limit,
                DeviceRun& run, const std::function<void(const Timing&)>& on_timing) {
  std::vector<CheckResult> results;
  while (results.size() < checks.size()) {
    const std::span<const std::string> remaining = std::span(checks).subspan(results.size());
    if (!results.empty() && is_hopeless(results)) {
      const Failure not_run{results.back().cause, "not run, after " + results.back().name + " failed"};
      for (const std::string& check : remaining) {
        results.push_back(failed(check, not_run));
      }
      break;
    }
    Transcript transcript(remaining, [&](const Timing& timing) {
      run.timings.push_back(timing);
      if (on_timing) {
        on_timing(timing);
      }
    });
    Command command = program;
    command.arguments.insert(command.arguments.end(), remaining.begin(), remaining.end());
    command.silence_limit = hang_limit;
    command.time_limit = hang_limit * (remaining.size() + 4);  // for one that hangs while it prints
    command.on_output = [&](std::string_view output) { transcript.take(output); };
    std::ranges::move(transcript.conclude(run_process(command), hang_limit), std::back_inserter(results));
  }
  std::ranges::move(results, std::back_inserter(run.results));
}

}  // namespace gpubuild::smoke
