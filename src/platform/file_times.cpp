#include "platform/file_times.h"

#include <chrono>
#include <filesystem>
#include <limits>

#include "platform/native.h"

namespace gpubuild {
namespace {

namespace fs = std::filesystem;

FileTime nanoseconds_of(fs::file_time_type time) {
  // Windows counts from 1601, which is too far back.
  static const fs::file_time_type origin = fs::file_time_type::clock::now();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(time - origin).count();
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

void touch(const std::string& path) {
  std::error_code ignored;
  fs::last_write_time(to_native(path), fs::file_time_type::clock::now(), ignored);
}

}  // namespace gpubuild
