#include <gnu/libc-version.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/path.h"
#include "base/quoting.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/native.h"
#include "platform/windows_only.h"

namespace gpubuild {
namespace {

// Zero for "max", "-1" and anything else that is no amount.
std::uint64_t amount(std::string_view text) {
  text = trim(text);
  return leading_int(text.substr(0, 1)) ? std::strtoull(std::string(text).c_str(), nullptr, 10) : 0;
}

std::string read_setting(const std::string& folder, std::string_view name) {
  return try_read(join_path(folder, name)).value_or("");
}

// This process's control groups and those above them, in either version of the interface.
Strings control_groups(std::string_view controller) {
  Strings folders;
  const std::string table = read_setting("/proc/self", "cgroup");
  for (std::string_view line : lines_of(table)) {
    const std::string_view controllers = before(after(line, ":"), ":");
    if (!controllers.empty() && !controllers.contains(controller)) {
      continue;
    }
    folders.push_back(join_path("/sys/fs/cgroup", controllers));
    for (std::string_view part : split(after(after(line, ":"), ":"), "/")) {
      folders.push_back(join_path(folders.back(), part));
    }
  }
  return folders;
}

utsname system_names() {
  utsname names = {};
  uname(&names);
  return names;
}

}  // namespace

Variables process_environment() {
  Variables variables(Os::Linux);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.set(std::string(before(*entry, "=")), std::string(after(*entry, "=")));
  }
  return variables;
}

std::string own_program_path() {
  return real_path("/proc/self/exe");
}

std::string parent_program_name() {
  return std::string(trim(read_setting("/proc/" + std::to_string(getppid()), "comm")));
}

std::string host_name() {
  return system_names().nodename;
}
std::string processor_family() {
  return system_names().machine;
}
Version glibc_version() {
  return Version::leading(gnu_get_libc_version());
}

std::string system_folder() {
  return "";
}

int usable_cores() {
  cpu_set_t mask;
  std::uint64_t cores =
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& group : control_groups("cpu")) {
    const std::string limit = read_setting(group, "cpu.max");
    const std::uint64_t quota = amount(limit) + amount(read_setting(group, "cpu.cfs_quota_us"));
    const std::uint64_t period = amount(after(limit, " ")) + amount(read_setting(group, "cpu.cfs_period_us"));
    if (quota > 0 && period > 0) {
      cores = std::min(cores, (quota + period - 1) / period);
    }
  }
  return static_cast<int>(std::max<std::uint64_t>(cores, 1));
}

std::uint64_t available_memory() {
  std::uint64_t available = amount(after(read_setting("/proc", "meminfo"), "MemAvailable:")) * 1024;
  for (const std::string& group : control_groups("memory")) {
    const std::uint64_t limit =
        amount(read_setting(group, "memory.max")) + amount(read_setting(group, "memory.limit_in_bytes"));
    if (limit > 0) {
      // File cache gives way, so only anonymous memory counts as used.
      const std::string usage = "\n" + read_setting(group, "memory.stat");
      const std::uint64_t used = amount(after(usage, "\nanon ")) + amount(after(usage, "\ntotal_rss "));
      available = std::min(available, limit - std::min(limit, used));
    }
  }
  return available;
}

std::string private_temp_folder() {
  const std::string named = process_environment().get("TMPDIR");
  const std::string folder = join_path(is_absolute(named) && is_plain_path(named) ? named : "/tmp",
                                       "gpubuild-" + std::to_string(geteuid()));
  mkdir(folder.c_str(), S_IRWXU);
  struct stat info = {};
  if (lstat(folder.c_str(), &info) != 0 || !S_ISDIR(info.st_mode) || info.st_uid != geteuid() ||
      (info.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw Error("cannot make the private folder " + folder + "; set GPUBUILD_CACHE_DIR to a writable folder");
  }
  return folder;
}

bool is_terminal(Stream stream) {
  return isatty(stream == Stream::Out ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

bool is_windows_console(Stream /*stream*/) {
  return false;
}

bool write_to_console(Stream /*stream*/, std::string_view /*text*/) {
  return false;
}

std::string in_console_encoding(std::string_view text) {
  return std::string(text);
}

BatchRun run_batch_file(const Command& /*command*/) {
  return {.result = {.output = "batch files run only on Windows"}};
}

Strings registry_values(const std::string& /*key*/, const std::string& /*name*/) {
  return {};
}

Strings registry_subkeys(const std::string& /*key*/) {
  return {};
}

}  // namespace gpubuild
