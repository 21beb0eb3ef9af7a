#include "launcher/settings.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/interrupts.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

// One variable each, since a path need not be the UTF-8 that JSON wants.
constexpr const char* folder_variable = "GPUBUILD_LAUNCH_FOLDER";
constexpr const char* project_variable = "GPUBUILD_LAUNCH_PROJECT";
constexpr const char* headers_variable = "GPUBUILD_LAUNCH_HEADERS";
constexpr const char* log_variable = "GPUBUILD_LAUNCH_LOG";
constexpr const char* slots_variable = "GPUBUILD_LAUNCH_SLOTS";
constexpr const char* plain_slots_variable = "GPUBUILD_LAUNCH_PLAIN_SLOTS";
constexpr const char* cache_variable = "GPUBUILD_LAUNCH_CACHE";

}  // namespace

void LaunchSettings::put_into(Variables& environment) const {
  environment.set(folder_variable, folder);
  environment.set(project_variable, project);
  environment.set(headers_variable, join(installed_headers, ":"));
  environment.set(log_variable, fallback_log);
  environment.set(slots_variable, std::to_string(slots));
  environment.set(plain_slots_variable, std::to_string(plain_slots));
  environment.set(cache_variable, uses_cache ? "1" : "0");
}

LaunchSettings LaunchSettings::from(const Variables& environment) {
  if (!environment.has(folder_variable)) {
    throw Error(std::string(launcher_argument) + " is only for the compilers that `gpubuild build` starts");
  }
  return {environment.get(folder_variable),
          environment.get(project_variable),
          environment.list(headers_variable),
          environment.get(log_variable),
          parse_int(environment.get(slots_variable)).value_or(1),
          parse_int(environment.get(plain_slots_variable)).value_or(1),
          environment.get(cache_variable) == "1"};
}

void add_to_tally(const LaunchSettings& settings, CompileOutcome outcome) {
  append_file(join_path(settings.folder, "tally"), std::string(1, static_cast<char>(outcome)));
}

std::size_t tally_of(const LaunchSettings& settings, CompileOutcome outcome) {
  const std::string tally = try_read(join_path(settings.folder, "tally")).value_or("");
  return static_cast<std::size_t>(std::ranges::count(tally, static_cast<char>(outcome)));
}

void note_headers(const LaunchSettings& settings, const Strings& files) {
  append_file(join_path(settings.folder, "headers"), join(files, "\n") + "\n");
}

Strings noted_headers(const LaunchSettings& settings) {
  const std::string text = try_read(join_path(settings.folder, "headers")).value_or("");
  const std::vector<std::string_view> lines = split(text, "\n");
  const std::set<std::string_view> files(lines.begin(), lines.end());
  return {files.begin(), files.end()};
}

void Slots::wait_for(int count) {
  held_.clear();
  // One gathers at a time, or two could each hold half of what both need.
  const FileLock turn(join_path(folder_, "turn"));
  while (take_up_to(count) < std::min(count, total_)) {
    if (is_interrupted()) {
      throw Error("interrupted");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

int Slots::take_up_to(int count) {
  held_.resize(std::min<std::size_t>(held_.size(), count));
  for (int slot = 0; slot < total_ && std::ssize(held_) < count; ++slot) {
    auto lock =
        std::make_unique<FileLock>(join_path(folder_, "slot-" + std::to_string(slot)), FileLock::Wait::No);
    if (lock->is_held()) {
      held_.push_back(std::move(lock));
    }
  }
  return static_cast<int>(held_.size());
}

}  // namespace gpubuild
