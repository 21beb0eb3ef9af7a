#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/variables.h"

namespace gpubuild {

// Bytes stored under a key. It never fails: a damaged entry is a miss and an unwritable folder stores
// nothing. Each kind of entry keeps within a size limit, by losing those used longest ago.
class Cache {
 public:
  // With `enabled` false nothing is read or stored.
  Cache(std::string folder, bool enabled, std::uint64_t limit = default_limit)
      : folder_(std::move(folder)), enabled_(enabled), limit_(limit) {}

  static constexpr std::uint64_t default_limit = std::uint64_t{2} << 30;
  // GPUBUILD_CACHE_LIMIT_MB, in bytes. Throws Error if it is no number.
  static std::uint64_t limit_from(const Variables& environment);

  // GPUBUILD_CACHE_DIR, else the user's cache folder; empty if there is neither.
  static std::string default_folder(const Variables& environment);

  // `kind` names a subfolder. `key` must cover every input that is known beforehand.
  std::optional<std::string> load(std::string_view kind, const Strings& key) const;
  // The entry is a miss once any of `input_files` changes, appears or disappears.
  void store(std::string_view kind, const Strings& key, std::string_view value,
             const Strings& input_files = {}) const;

  const std::string& folder() const { return folder_; }
  bool usable() const { return enabled_ && !folder_.empty(); }

 private:
  void trim(const std::string& kind_folder) const;
  std::string entry_path(std::string_view kind, const Strings& key) const;

  std::string folder_;
  bool enabled_;
  std::uint64_t limit_;
};

}  // namespace gpubuild
