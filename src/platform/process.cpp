#include "platform/process.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/version.hpp>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <thread>

#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/async_pipe.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/cmd.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/group.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/start_dir.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif

#include "base/error.h"
#include "base/path.h"
#include "base/quoting.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/interrupts.h"
#include "platform/log.h"
#include "platform/native.h"
#include "platform/windows_launch.h"

#ifndef _WIN32
#include <sys/ioctl.h>

#include "platform/posix/watchdog.h"
#endif

namespace gpubuild {
namespace {

using Clock = std::chrono::steady_clock;
using End = ProcessResult::End;
using namespace std::chrono_literals;

Strings words_of(const Command& command) {
  Strings words = command.arguments;
  words.insert(words.begin(), command.program);
  return words;
}

// On Windows, whether the group's processes end when this one does, however that happens.
void tie_to_this_process([[maybe_unused]] bp::group& group, [[maybe_unused]] bool tied) {
#ifdef _WIN32
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_BREAKAWAY_OK | (tied ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
  SetInformationJobObject(group.native_handle(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
#endif
}

#ifndef _WIN32
std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// A child that asked for a password there would be stopped, since it is in the background, and wait for ever.
void leave_terminal() {
  if (const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK); terminal >= 0) {
    ioctl(terminal, TIOCNOTTY);
  }
}
#endif

template <typename... Options>
bp::child launch(const Command& command, Options&&... options) {
  bp::basic_environment<std::filesystem::path::value_type> environment;
  for (const auto& [name, value] : command.environment) {
    environment.set(to_native(name), to_native(value));
  }
  const auto folder = to_native(command.folder.empty() ? "." : command.folder);
#ifdef _WIN32
  // Boost misquotes arguments that end in a backslash or hold a quote.
  const std::string line = windows_command_line(words_of(command), join_path(system_folder(), "cmd.exe"));
  if (line.contains(percent_variable)) {
    environment.set(to_native(percent_variable), L"%");
  }
  // Suspended until it is in its job, so that none of its own children escapes.
  return bp::child(bp::cmd = to_native(line), environment, bp::start_dir = folder,
                   std::forward<Options>(options)...,
                   bp::extend::on_setup([](auto& start) { start.creation_flags |= CREATE_SUSPENDED; }),
                   bp::extend::on_success([](auto& start) { ResumeThread(start.proc_info.hThread); }));
#else
  // bp::args takes front() of each argument, even of an empty one.
  Strings words = words_of(command);
  std::vector<char*> arguments = pointers_to(words);
  return bp::child(bp::exe = command.program, environment, bp::start_dir = folder,
                   std::forward<Options>(options)...,
                   bp::extend::on_exec_setup([](auto& /*start*/) { leave_terminal(); }),
                   bp::extend::on_setup([&](auto& start) { start.cmd_line = arguments.data(); }));
#endif
}

// Zero if it exited by itself.
int killing_signal([[maybe_unused]] const bp::child& child) {
#ifdef _WIN32
  return 0;
#else
  return WIFSIGNALED(child.native_exit_code()) ? WTERMSIG(child.native_exit_code()) : 0;
#endif
}

int exit_code_of(const bp::child& child) {
  const int signal = killing_signal(child);
  return signal != 0 ? 128 + signal : child.exit_code();
}

class RunningProcess {
 public:
  explicit RunningProcess(const Command& command) : command_(command) {
    // One at a time, or a child would inherit another's pipe and hold it open.
    static std::mutex launching;
    const std::scoped_lock lock(launching);
    pipe_.emplace(io_);
    tie_to_this_process(group_, true);
    auto no_input = bp::std_in < bp::null;
    child_ = command.shares_input_and_output
                 ? launch(command, group_, bp::std_err > *pipe_)
                 : launch(command, group_, no_input, (bp::std_out & bp::std_err) > *pipe_);
#ifndef _WIN32
    if (command.on_output) {
      watchdog_.emplace(child_.id());
    }
#endif
  }

  ProcessResult finish() {
    read_more();
    std::error_code ignored;
    auto pause = 20us;
    while (result_.end == End::Exited && !is_interrupted() && child_.running(ignored)) {
      if (io_.stopped()) {
        std::this_thread::sleep_for(pause = std::min<decltype(pause)>(pause + (pause / 4), 10ms));
      } else {
        io_.run_one_for(20ms);
      }
      check_limits();
    }
    if (is_interrupted()) {
      wind_down();
      throw Error("interrupted");
    }
    if (result_.end != End::Exited) {
      group_.terminate(ignored);
      child_.terminate(ignored);
      return std::move(result_);
    }
    result_.exit_code = exit_code_of(child_);
    if (killing_signal(child_) != 0) {
      // It had no chance to end its own children, as a setup.py would its Ninja.
      wind_down();
      return std::move(result_);
    }
    // Returns at the end of the output, unless a daemon that the child left keeps the pipe open.
    io_.run_for(1s);
    tie_to_this_process(group_, false);
    group_.detach();
    return std::move(result_);
  }

 private:
  // Asked first, Ninja and Make end the groups that they started and delete half-written outputs.
  void wind_down() {
    std::error_code ignored;
#ifndef _WIN32
    kill(-child_.id(), SIGTERM);
#endif
    for (const auto stop = Clock::now() + 2s;
         Clock::now() < stop && (child_.running(ignored) || !io_.stopped());) {
      io_.poll();
      std::this_thread::sleep_for(5ms);
    }
    group_.terminate(ignored);
    child_.terminate(ignored);
  }

  void read_more() {
    pipe_->async_read_some(boost::asio::buffer(buffer_), [this](const auto& error, std::size_t size) {
      last_output_ = Clock::now();
      if (command_.on_output) {
        command_.on_output({buffer_.data(), size});
      } else {
        result_.output.append(buffer_.data(), size);
      }
      if (result_.output.size() > process_output_limit) {
        result_.end = End::Flooded;
      } else if (!error) {
        read_more();
      }
    });
  }

  void check_limits() {
    const Clock::time_point now = Clock::now();
    if ((command_.time_limit && now - start_ > *command_.time_limit) ||
        (command_.silence_limit && now - last_output_ > *command_.silence_limit)) {
      result_.end = End::TimedOut;
    }
  }

  const Uninterrupted until_ended_;
  const Command& command_;
  boost::asio::io_context io_{1};
  std::optional<bp::async_pipe> pipe_;
  bp::group group_;
  bp::child child_;
#ifndef _WIN32
  std::optional<Watchdog> watchdog_;
#endif
  std::array<char, 16384> buffer_{};
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_output_ = start_;
  ProcessResult result_{.end = End::Exited};
};

std::optional<std::string> program_at(const std::string& path, const Variables& environment) {
  for (const std::string& spelling : program_spellings(path, environment)) {
    if (is_program(spelling)) {
      return spelling;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string ProcessResult::describe_end() const {
  switch (end) {
    case End::NotStarted: return "could not be started: " + output;
    case End::TimedOut: return "did not finish in time";
    case End::Flooded: return "printed without end";
    case End::Exited: break;
  }
  return fmt::format("exited with {}", exit_code);
}

ProcessResult run_process(const Command& command) {
  log::detail("+ " + (host_os == Os::Windows ? windows_command_line(words_of(command), "cmd")
                                             : command_line(words_of(command), Os::Linux)));
  try {
    return RunningProcess(command).finish();
  } catch (const std::system_error& error) {
    return {.output = error.code().message()};
  } catch (const boost::system::system_error& error) {
    return {.output = error.code().message()};
  }
}

int hand_over_to(const Command& command) {
#ifdef _WIN32
  try {
    bp::group group;
    tie_to_this_process(group, true);
    bp::child child =
        launch(command, group, bp::extend::on_setup([](auto& start) { start.inherit_handles = true; }));
    // Ctrl+C reaches the child too, which decides what it means.
    static_cast<void>(std::signal(SIGINT, SIG_IGN));
    child.wait();
    tie_to_this_process(group, false);
    group.detach();
    return child.exit_code();
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot run {}: {}", command.program, error.code().message()));
  }
#else
  Strings words = words_of(command);
  Strings variables;
  for (const auto& [name, value] : command.environment) {
    variables.push_back(name + "=" + value);
  }
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
    execve(command.program.c_str(), pointers_to(words).data(), pointers_to(variables).data());
  }
  throw Error(fmt::format("cannot run {}: {}", command.program, std::generic_category().message(errno)));
#endif
}

Command command_from(const Strings& words, const Variables& environment, const std::string& folder) {
  const std::string& name = words.at(0);
  const std::string path = absolute_path(is_absolute(name) ? name : join_path(folder, name));
  const std::optional<std::string> program =
      name.find_first_of(host_os == Os::Windows ? "/\\" : "/") == std::string::npos
          ? find_program(name, environment)
          : program_at(path, environment).value_or(path);
  if (!program) {
    throw Error(fmt::format("there is no program '{}' on PATH", name));
  }
  return {*program, {words.begin() + 1, words.end()}, environment, folder};
}

std::optional<std::string> find_program(const std::string& name, const Variables& environment) {
  for (const std::string& folder : environment.list("PATH")) {
    if (auto path = is_absolute(folder) ? program_at(join_path(folder, name), environment) : std::nullopt) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace gpubuild
