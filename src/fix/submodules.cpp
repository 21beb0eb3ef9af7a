#include "fix/submodules.h"

#include <fmt/format.h>

#include <map>

#include "base/path.h"
#include "platform/files.h"
#include "project/builds.h"
#include "project/dependencies.h"

namespace gpubuild {
namespace {

// The value of `key` in each section of a git configuration file, by the section's heading.
std::map<std::string, std::string> values_of(const std::string& file, std::string_view key) {
  std::map<std::string, std::string> values;
  const std::string text = read_script(file);
  std::string_view heading;
  for (const std::string_view line : lines_of(text)) {
    if (trim(line).starts_with('[')) {
      heading = trim(line);
    } else if (to_lower(trim(before(line, "="))) == key) {
      values[std::string(heading)] = replace_all(trim(after(line, "=")), "\"", "");
    }
  }
  return values;
}

// Once a submodule has been initialised, the checkout's own configuration has the address.
std::string address_of(const std::string& checkout, const std::string& path) {
  const std::string listing = join_path(checkout, ".gitmodules");
  for (const auto& [heading, listed] : values_of(listing, "path")) {
    if (listed == path) {
      const std::string configured = values_of(join_path(checkout, ".git/config"), "url")[heading];
      return configured.empty() ? values_of(listing, "url")[heading] : configured;
    }
  }
  return "";
}

}  // namespace

std::vector<Action> fetch_submodules(const std::string& git, const std::string& project) {
  std::vector<Action> actions;
  for (const std::string& path : empty_submodules(project)) {
    // It belongs to the project, or to a submodule on the way to it.
    for (std::size_t start = 0; start != std::string::npos;) {
      const std::string checkout = start == 0 ? project : join_path(project, path.substr(0, start - 1));
      const std::string address = address_of(checkout, path.substr(start));
      if (!address.empty() && kind_of(join_path(checkout, ".git")) != FileKind::Missing) {
        actions.push_back(
            {"fetch",
             fmt::format("Fetch the submodule {} from {}", path, address),
             {git, "-C", checkout, "submodule", "update", "--init", "--checkout", "--", path.substr(start)}});
        break;
      }
      const std::size_t slash = path.find('/', start);
      start = slash == std::string::npos ? slash : slash + 1;
    }
  }
  return actions;
}

}  // namespace gpubuild
