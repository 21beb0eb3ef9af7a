#include "build/stale_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/hash.h"
#include "base/path.h"
#include "build/binary.h"
#include "platform/files.h"
#include "platform/writing.h"
#include "project/state_folder.h"
#include "project/tree.h"

namespace gpubuild {
namespace {

constexpr FileTime clock_lag = 2'000'000'000;  // some file systems count in steps of two seconds

bool is_compiled(const std::string& path) {
  const auto has_ending = [&](const char* ending) { return path.ends_with(ending); };
  return !is_link(path) &&
         (std::ranges::any_of(std::array{".o", ".obj", ".cuo", ".cu_o", ".ptx", ".cubin", ".fatbin", ".gch"},
                              has_ending) ||
          is_library_or_program(path));
}

bool has_device_code(const std::string& path) {
  return path.ends_with(".ptx") || path.ends_with(".cubin") ||
         read_binary(try_read(path, largest_binary).value_or("")).has_device_code();
}

}  // namespace

StaleOutputs::StaleOutputs(const BuildJob& job)
    : folder_(job.needs.folder),
      record_(prepared_state_path(folder_, "made-" + hash_of(job.build.script).substr(0, 8))),
      before_(stamps()) {
  const std::string record = try_read(record_).value_or("");
  for (const std::string_view line : lines_of(record)) {
    // A file that changed since is no longer ours.
    const auto file = before_.find(std::string(after(line, "\t")));
    if (file != before_.end() && file->second == before(line, "\t")) {
      made_.insert(*file);
    }
  }
}

std::map<std::string, std::string> StaleOutputs::stamps() const {
  std::map<std::string, std::string> all;
  for (const std::string& file : project_files(folder_, Walk::IntoHiddenFolders)) {
    if (const std::string path = join_path(folder_, file); is_compiled(path)) {
      all[file] = file_stamp(path);
    }
  }
  return all;
}

StaleOutputs::~StaleOutputs() {
  for (const auto& [file, time] : true_times_) {
    if (const std::string path = join_path(folder_, file); time_written(path) < long_ago() + clock_lag) {
      set_time_written(path, time);
    }
  }
}

void StaleOutputs::outdate() {
  // Every time is read before any is set, since two names may be one file.
  for (const std::string& file : std::views::keys(before_)) {
    if (const std::string path = join_path(folder_, file); made_.contains(file)) {
      remove_path(path);
    } else {
      true_times_[file] = time_written(path);
    }
  }
  for (const std::string& file : std::views::keys(true_times_)) {
    set_time_written(join_path(folder_, file), long_ago());
  }
  made_.clear();
  before_ = stamps();
}

std::string StaleOutputs::settle() {
  bool compiled = false;
  for (const auto& [file, stamp] : stamps()) {
    const auto old = before_.find(file);
    compiled |= old == before_.end() || old->second != stamp;
    // One that was moved or unpacked here is older than this run, and may be the only copy.
    if (made_.contains(file) ||
        (old == before_.end() && time_written(join_path(folder_, file)) >= start_ - clock_lag)) {
      made_[file] = stamp;
    }
  }
  std::string record;
  for (const auto& [file, stamp] : made_) {
    record += fmt::format("{}\t{}\n", stamp, file);
  }
  write_file(record_, record);
  for (const std::string& file : std::views::keys(true_times_)) {
    if (!compiled && has_device_code(join_path(folder_, file))) {
      return file;
    }
  }
  return "";
}

}  // namespace gpubuild
