#pragma once

#include <cstdint>
#include <string>

namespace gpubuild {

using FileTime = std::int64_t;  // in nanoseconds; comparable only within one process

FileTime file_time_now();
// The earliest time there is, for a missing file.
FileTime time_written(const std::string& path);
// Before any file that a build could depend on.
FileTime long_ago();
// If that is allowed.
void set_time_written(const std::string& path, FileTime time);
inline void touch(const std::string& path) {
  set_time_written(path, file_time_now());
}

}  // namespace gpubuild
