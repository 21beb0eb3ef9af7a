#include "platform/file_times.h"

#include <chrono>
#include <filesystem>
#include <limits>

#include "platform/native.h"

namespace gpubuild {
namespace {

namespace fs = std::filesystem;

// Windows counts from 1601, which is too far back.
fs::file_time_type origin() {
  static const fs::file_time_type first_call = fs::file_time_type::clock::now();
  return first_call;
}

FileTime nanoseconds_of(fs::file_time_type time) {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(time - origin()).count();
}

}  // namespace

FileTime file_time_now() {
  return nanoseconds_of(fs::file_time_type::clock::now());
}

FileTime time_written(const std::string& path) {
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(to_native(path), error);
  return error ? std::numeric_limits<FileTime>::min() : nanoseconds_of(time);
}

FileTime long_ago() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return file_time_now() - std::chrono::nanoseconds(since_1970 - std::chrono::seconds(2)).count();
}

void set_time_written(const std::string& path, FileTime time) {
  const auto offset =
      std::chrono::duration_cast<fs::file_time_type::duration>(std::chrono::nanoseconds(time));
  std::error_code ignored;
  fs::last_write_time(to_native(path), origin() + offset, ignored);
}

}  // namespace gpubuild
