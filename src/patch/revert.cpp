#include "patch/revert.h"

#include <set>

#include "base/path.h"
#include "platform/files.h"
#include "project/folder.h"

namespace gpubuild::patch {
namespace {

// A patched folder. Of `above` and `below`, the ways down to the named folder and from it, one is empty.
struct Patched {
  std::string folder;
  std::string above;
  std::string below;
};

// Anyone can leave a journal in a folder such as /tmp.
bool is_strangers(const std::string& outer, const std::string& folder) {
  const std::optional<Permissions> state = permissions_of(join_path(outer, ".gpubuild"));
  return state && state->owner != 0 && state->owner != permissions_of(folder).value_or(Permissions()).owner;
}

std::vector<Patched> patched_folders(const std::string& folder) {
  std::vector<Patched> found;
  for (const std::string& below : list_project(folder, Walk::IntoHiddenFolders).folders) {
    if (const std::string inner = absolute_path(join_path(folder, below)); Journal::exists(inner)) {
      found.push_back({inner, "", below});
    }
  }
  std::string above;
  for (std::string outer = folder; parent_of(outer) != outer;) {
    above.insert(0, file_name(outer) + "/");
    outer = parent_of(outer);
    if (!is_strangers(outer, folder) && Journal::may_cover(outer, above)) {
      found.push_back({outer, above, ""});
    }
  }
  return found;
}

}  // namespace

Reverted revert_folder(const std::string& folder) {
  const std::vector<Patched> journals = patched_folders(real_path(folder));
  std::set<std::string> files;
  Findings findings;
  // Two journals may have changed one line in either order, so each gets another turn after the others.
  for (bool again = true; again;) {
    again = false;
    findings.clear();
    for (const Patched& patched : journals) {
      const auto as_named = [&](const std::string& path) {
        return patched.below + path.substr(patched.above.size());
      };
      Reverted reverted = Journal(patched.folder).revert(patched.above);
      for (const std::string& file : reverted.files) {
        files.insert(as_named(file));
        again = journals.size() > 1;
      }
      for (Finding& finding : reverted.findings) {
        finding.file = as_named(finding.file);
        findings.push_back(std::move(finding));
      }
    }
    again = again && !findings.empty();
  }
  return {{files.begin(), files.end()}, findings};
}

}  // namespace gpubuild::patch
