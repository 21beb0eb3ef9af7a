#include "platform/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <limits>
#include <system_error>

#include "base/error.h"
#include "base/path.h"
#include "platform/host.h"
#include "platform/native.h"

namespace gpubuild {
namespace {

// Sizes are only a hint: files under /proc report none.
std::optional<std::string> read_start(const std::string& path, std::size_t limit) {
  const std::uint64_t expected = file_size(path).value_or(0);
  const StdioFile file = open_file(path, "r");
  if (!file) {
    return std::nullopt;
  }
  std::string bytes;
  std::size_t filled = 0;
  for (std::uint64_t room = std::max<std::uint64_t>(expected + 1, 4096);
       filled == bytes.size() && filled < limit; room *= 2) {
    bytes.resize(static_cast<std::size_t>(std::min<std::uint64_t>(room, limit)));
    filled += std::fread(bytes.data() + filled, 1, bytes.size() - filled, file.get());
    if (std::ferror(file.get()) != 0) {
      return std::nullopt;
    }
  }
  bytes.resize(filled);
  return bytes;
}

bool matches(std::string_view name, std::string_view pattern) {
  const std::string_view head = before(pattern, "*");
  return name.starts_with(head) && name.substr(head.size()).ends_with(after(pattern, "*"));
}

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

Strings find_paths(const std::string& folder, std::string_view pattern) {
  Strings found{folder};
  for (std::string_view part : split(pattern, "/")) {
    Strings deeper;
    for (const std::string& parent : found) {
      if (!part.contains("*")) {
        deeper.push_back(join_path(parent, part));
        continue;
      }
      for (const FolderEntry& entry : list_folder(parent)) {
        if (host_os == Os::Windows ? matches(to_lower(entry.name), to_lower(part))
                                   : matches(entry.name, part)) {
          deeper.push_back(join_path(parent, entry.name));
        }
      }
    }
    found = std::move(deeper);
  }
  std::erase_if(found, [](const std::string& path) { return kind_of(path) == FileKind::Missing; });
  return found;
}

std::string current_folder() {
  return absolute_path(".");
}

std::string read_file(const std::string& path, std::size_t limit) {
  const auto refuse_above_limit = [&](std::uint64_t size) {
    if (size > limit) {
      throw Error(fmt::format("cannot read {}: it is larger than the limit of {} MB", path, limit >> 20));
    }
  };
  refuse_above_limit(file_size(path).value_or(0));
  std::optional<std::string> bytes = read_start(path, limit + 1);
  if (!bytes) {
    throw Error(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
  refuse_above_limit(bytes->size());
  return std::move(*bytes);
}

std::optional<std::string> try_read(const std::string& path, std::size_t limit) {
  return is_file(path) ? read_start(path, limit) : std::nullopt;
}

FileTime file_time_now() {
  return nanoseconds_of(fs::file_time_type::clock::now());
}

FileTime time_written(const std::string& path) {
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(to_native(path), error);
  return error ? std::numeric_limits<FileTime>::min() : nanoseconds_of(time);
}

std::string time_written_text(const std::string& path) {
  std::error_code ignored;
  return std::to_string(fs::last_write_time(to_native(path), ignored).time_since_epoch().count());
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
