#include "platform/durable_writes.h"

#include <ranges>
#include <tuple>
#include <utility>

#include "base/path.h"
#include "platform/files.h"
#include "platform/native.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

void flush_to_disk(const Strings& paths) {
  if (!paths.empty()) {
    check_call(calls::flush(paths), "flush to the disk", parent_of(paths.front()));
  }
}

}  // namespace

DurableWrites::~DurableWrites() {
  for (const std::string& aside : asides_) {
    std::ignore = calls::remove_all(aside);
  }
}

void DurableWrites::make_folder(const std::string& path) {
  const std::string parent = parent_of(path);
  if (!is_folder(parent) && parent != path) {
    make_folder(parent);
  }
  if (!is_folder(path)) {
    make_folders(path);
    give_to_folders_owner(path);
  }
  folders_.insert(parent);
}

void DurableWrites::write(const std::string& path, std::string_view content,
                          std::optional<Permissions> permissions) {
  if (const std::string folder = parent_of(path); folders_.insert(folder).second && !is_folder(folder)) {
    make_folder(folder);
  }
  if (!permissions) {
    permissions = permissions_of(path);
  }
  targets_.push_back(path);
  const std::string& aside = asides_.emplace_back(aside_of(path));
  check_call(calls::create_file(aside, content, permissions), "write", path);
  if (!permissions) {
    give_to_folders_owner(aside);
  }
}

void DurableWrites::remove(const std::string& path) {
  if (is_file(path)) {
    removed_.push_back(path);
    folders_.insert(parent_of(path));
  }
}

void DurableWrites::commit() {
  flush_to_disk(asides_);
  for (const auto [aside, target] : std::views::zip(asides_, targets_)) {
    check_call(calls::replace(aside, target), "write", target);
  }
  asides_.clear();
  targets_.clear();
  for (const std::string& path : std::exchange(removed_, {})) {
    remove_path(path);
  }
  flush_to_disk({folders_.begin(), folders_.end()});
  folders_.clear();
}

}  // namespace gpubuild
