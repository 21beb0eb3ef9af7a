#include "patch/spare_journal.h"

#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "patch/journal_store.h"
#include "platform/durable_writes.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/log.h"
#include "platform/writing.h"
#include "project/folder.h"

namespace gpubuild::patch {
namespace {

// Not in the cache, which anyone may empty and CI uploads. Empty if the user has no home.
std::string spares_folder() {
  const Variables environment = process_environment();
  const std::string base = environment.get(host_os == Os::Windows ? "LOCALAPPDATA" : "XDG_STATE_HOME");
  if (is_absolute(base)) {
    return join_path(base, "gpubuild/journals");
  }
  const std::string home = environment.get("HOME");
  return is_absolute(home) ? join_path(home, ".local/state/gpubuild/journals") : "";
}

// A new checkout in the same place must not inherit the old one's journal.
std::string spare_of(const std::string& project) {
  static const std::string folder = spares_folder();
  return folder.empty() ? "" : join_path(folder, hash_of(project + "\n" + folder_identity(project)));
}

// The blobs first, so that the record never names one that is missing.
void copy_journal(const std::string& from, const std::string& to) {
  DurableWrites writes;
  std::set<std::string> names;
  for (const FolderEntry& blob : list_folder(join_path(from, "blobs"))) {
    names.insert(blob.name);
    const std::string source = join_path(from, "blobs/" + blob.name);
    const std::string copy = join_path(to, "blobs/" + blob.name);
    if (blob.kind == FileKind::File && !is_file(copy)) {
      writes.write(copy, read_content(source).value_or(""),
                   permissions_of(source).transform(for_owner_alone));
    }
  }
  writes.commit();
  writes.write(join_path(to, "journal.json"), read_file(join_path(from, "journal.json")));
  writes.commit();
  remove_blobs_but(names, join_path(to, "blobs"));
}

void remove_spares_of_lost_projects(const std::string& folder) {
  for (const FolderEntry& entry : list_folder(folder)) {
    const std::string spare = join_path(folder, entry.name);
    if (const Content project = try_read(join_path(spare, "project"));
        project && spare_of(*project) != spare) {
      remove_path(spare);
    }
  }
}

}  // namespace

bool has_spare_journal(const std::string& project) {
  const std::string spare = spare_of(project);
  return !spare.empty() && is_file(join_path(spare, "journal.json"));
}

void update_spare_journal(const std::string& project) {
  const std::string spare = spare_of(project);
  if (spare.empty()) {
    return;
  }
  try {
    const std::string record = state_path(project, "journal.json");
    if (!has_record(project)) {
      remove_path(join_path(spare, "journal.json"));  // first, since the rest is of no use without it
      remove_path(spare);
    } else if (try_read(record) != try_read(join_path(spare, "journal.json"))) {
      DurableWrites writes;
      writes.write(join_path(spare, "project"), project);
      writes.commit();
      copy_journal(parent_of(record), spare);
      remove_spares_of_lost_projects(parent_of(spare));
    }
  } catch (const Error& error) {
    log::progress(std::string("The journal's second copy was not updated: ") + error.what());
  }
}

void restore_from_spare_journal(const std::string& project) {
  copy_journal(spare_of(project), parent_of(state_path(project, "blobs")));
}

}  // namespace gpubuild::patch
