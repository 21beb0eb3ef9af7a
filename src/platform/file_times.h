#pragma once

#include <cstdint>
#include <string>

namespace gpubuild {

using FileTime = std::int64_t;  // in nanoseconds; comparable only within one process

FileTime file_time_now();
// The earliest time there is, for a missing file.
FileTime time_written(const std::string& path);
// Sets it to now, if that is allowed.
void touch(const std::string& path);

}  // namespace gpubuild
