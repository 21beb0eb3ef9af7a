#include "project/submodules.h"

#include <algorithm>
#include <map>

#include "base/path.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

constexpr int deepest_nesting = 8;

// The value of `key` in each section of a git configuration file, by the section's heading.
std::map<std::string, std::string> values_of(const std::string& file, std::string_view key) {
  std::map<std::string, std::string> values;
  const std::string text = try_read(file, 1 << 20).value_or("");
  std::string_view heading;
  for (const std::string_view commented : lines_of(without_bom(text))) {
    const std::string_view line = trim(before(commented, "#"));
    if (line.starts_with('[')) {
      heading = line;
    } else if (to_lower(trim(before(line, "="))) == key) {
      values[std::string(heading)] = replace_all(trim(after(line, "=")), "\"", "");
    }
  }
  return values;
}

void find_empty(const std::string& folder, const std::string& prefix, int depth,
                std::vector<Submodule>& empty) {
  const std::string listing = join_path(folder, ".gitmodules");
  const bool is_checkout = kind_of(join_path(folder, ".git")) != FileKind::Missing;
  auto listed = values_of(listing, "url");
  // Once a submodule has been initialised, the checkout's own configuration has the address.
  auto configured = values_of(join_path(folder, ".git/config"), "url");
  for (const auto& [heading, path] : values_of(listing, "path")) {
    if (path.empty() || is_absolute(path) || std::ranges::contains(split(path, "/\\"), "..")) {
      continue;
    }
    const std::string full = join_path(folder, path);
    if (!std::ranges::all_of(list_folder(full),
                             [](const FolderEntry& entry) { return entry.name == ".git"; })) {
      if (depth < deepest_nesting && real_path(full) == full && full != folder) {
        find_empty(full, prefix + path + "/", depth + 1, empty);
      }
    } else if ((is_folder(full) || !is_checkout) &&
               !std::ranges::contains(empty, prefix + path, &Submodule::path)) {
      // In a checkout, one that is listed but has no folder was removed.
      empty.push_back({prefix + path, is_checkout ? folder : "", path,
                       configured[heading].empty() ? listed[heading] : configured[heading]});
    }
  }
}

}  // namespace

std::vector<Submodule> empty_submodules(const std::string& project) {
  std::vector<Submodule> empty;
  if (!project.empty()) {
    find_empty(project, "", 0, empty);
  }
  return empty;
}

}  // namespace gpubuild
