#include "platform/cache.h"

#include <algorithm>
#include <tuple>

#include "base/embedded.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/log.h"
#include "platform/writing.h"

// An entry is a checksum of the rest, then "path\0stamp\0" for each input file, one more \0, and the value.
namespace gpubuild {
namespace {

constexpr std::string_view terminator("\0", 1);
constexpr std::size_t checksum_size = 32;
constexpr std::size_t entry_limit = std::size_t{1} << 30;
// Small entries count as this much, which bounds their number too.
constexpr std::uint64_t least_size = std::uint64_t{256} << 10;

std::string_view take_field(std::string_view& rest) {
  const std::string_view field = before(rest, terminator);
  rest = after(rest, terminator);
  return field;
}

}  // namespace

std::string Cache::default_folder(const Variables& environment) {
  if (const std::string named = environment.get("GPUBUILD_CACHE_DIR"); !named.empty()) {
    return absolute_path(named);
  }
  const std::string base =
      environment.get(environment.os() == Os::Windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
  if (is_absolute(base)) {
    return join_path(base, "gpubuild");
  }
  const std::string home = environment.get("HOME");
  return is_absolute(home) ? join_path(home, ".cache/gpubuild") : "";
}

std::uint64_t Cache::limit_from(const Variables& environment) {
  const std::string text = environment.get("GPUBUILD_CACHE_LIMIT_MB");
  if (!text.empty() && parse_int(text).value_or(-1) < 0) {
    throw Error("GPUBUILD_CACHE_LIMIT_MB is '" + text + "', which is not a number of megabytes");
  }
  return text.empty() ? default_limit : static_cast<std::uint64_t>(parse_int(text).value()) << 20;
}

void Cache::trim(const std::string& kind_folder) const {
  std::vector<std::tuple<FileTime, std::string, std::uint64_t>> entries;
  for (const FolderEntry& entry : list_folder(kind_folder)) {
    // The folder may be one that the user keeps other things in.
    if (entry.name.size() == checksum_size &&
        entry.name.find_first_not_of("0123456789abcdef") == std::string::npos) {
      const std::string path = join_path(kind_folder, entry.name);
      entries.emplace_back(time_written(path), path, std::max(file_size(path).value_or(0), least_size));
    }
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t total = 0;
  for (const auto& [time, path, size] : entries) {
    total += size;
    if (total > limit_) {
      remove_path(path);
    }
  }
}

std::string Cache::entry_path(std::string_view kind, const Strings& key) const {
  return join_path(join_path(folder_, kind),
                   hash_of(join(key, terminator).append(terminator).append(release_version())));
}

std::optional<std::string> Cache::load(std::string_view kind, const Strings& key) const {
  std::optional<std::string> entry = usable() ? try_read(entry_path(kind, key), entry_limit) : std::nullopt;
  if (!entry || entry->size() < checksum_size) {
    return std::nullopt;
  }
  std::string_view rest = std::string_view(*entry).substr(checksum_size);
  if (!entry->starts_with(hash_of(rest))) {
    return std::nullopt;
  }
  for (std::string_view path = take_field(rest); !path.empty(); path = take_field(rest)) {
    if (take_field(rest) != file_stamp(std::string(path))) {
      return std::nullopt;
    }
  }
  touch(entry_path(kind, key));
  entry->erase(0, entry->size() - rest.size());
  return entry;
}

void Cache::store(std::string_view kind, const Strings& key, std::string_view value,
                  const Strings& input_files) const {
  if (!usable()) {
    return;
  }
  std::string body;
  for (const std::string& path : input_files) {
    if (!path.empty()) {
      body.append(path).append(terminator).append(file_stamp(path)).append(terminator);
    }
  }
  body.append(terminator).append(value);
  if (body.size() + checksum_size > std::min<std::uint64_t>(limit_, entry_limit)) {
    return;
  }
  try {
    const std::string path = entry_path(kind, key);
    if (!is_file(path) || is_link(path)) {
      remove_path(path);
    }
    make_private_folder(parent_of(path));  // objects hold what their sources do
    write_file(path, hash_of(body) + body);
    trim(parent_of(path));
  } catch (const Error& error) {
    log::detail(std::string("not cached: ") + error.what());
  }
}

}  // namespace gpubuild
