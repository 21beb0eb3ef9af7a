#include "launcher/object_cache.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"

// An entry is a fingerprint, the files, the headers they probe for and the messages, each ending in \0, and
// then the object.
namespace gpubuild {
namespace {

constexpr std::string_view kind = "objects";
constexpr std::string_view terminator("\0", 1);
constexpr int deepest_header = 8;
// The kernel stamps files with a clock that lags by up to one tick.
constexpr FileTime clock_tick = 10'000'000;

Strings strings_of(std::string_view lines) {
  const std::vector<std::string_view> views = split(lines, "\n");
  return {views.begin(), views.end()};
}

// By file, and for gcc also the programs that it starts, which an update may replace alone.
std::string identity_of(const std::string& program, const Variables& environment) {
  const std::string path = program.contains("/") ? program : find_program(program, environment).value_or("");
  std::string identity = real_path(path) + file_stamp(path);
  const std::string name = file_name(path);
  if (!std::ranges::contains(Strings{"cicc", "cudafe++", "ptxas", "fatbinary", "rm"}, name)) {
    // This sees through a wrapper, too.
    identity += run_process({path, {"--version"}, environment}).output;
    for (const char* question : {"-print-prog-name=cc1plus", "-print-prog-name=as"}) {
      const std::string part(trim(run_process({path, {question}, environment}).output));
      identity += file_stamp(part.contains("/") ? part : find_program(part, environment).value_or(""));
    }
  }
  return identity;
}

bool depends_on_more_than_its_text(std::string_view text) {
  for (const std::string_view sign :
       {"__DATE__", "__TIME__", "__TIMESTAMP__", ".incbin", "#embed", ".include \\\""}) {
    if (text.contains(sign)) {
      return true;
    }
  }
  return false;
}

// The x.h of __has_include(<x.h>), and of macros that stand for it.
void add_probed_headers(std::string_view text, std::set<std::string>& headers) {
  for (const std::string_view probe : {"has_include", "HAS_INCLUDE"}) {
    for (std::string_view rest = after(text, probe); !rest.empty(); rest = after(rest, probe)) {
      const std::vector<std::string_view> operands =
          split(before(before(rest.substr(0, 300), "\n"), ")"), "(<>\" \t");
      if (!operands.empty()) {
        headers.emplace(operands.back());
      }
    }
  }
}

// Lists the files that some #include could find: a new one may come before the header that was used.
class Rivals {
 public:
  void expect(std::string_view path) {
    const std::vector<std::string_view> parts = split(path, "/");
    if (!parts.empty()) {
      folder_names_.insert(parts.begin(), parts.end() - 1);
      file_names_.insert(parts.back());
    }
  }

  void list(const std::string& folder, std::string& listing, int depth = 0) const {
    for (const FolderEntry& entry : list_folder(folder)) {
      if (entry.kind != FileKind::Folder && file_names_.contains(entry.name)) {
        listing.append(folder).append("/").append(entry.name).append("\n");
      }
      if (entry.kind != FileKind::File && folder_names_.contains(entry.name) && depth < deepest_header) {
        list(join_path(folder, entry.name), listing, depth + 1);
      }
    }
  }

 private:
  std::unordered_set<std::string_view> folder_names_;
  std::unordered_set<std::string_view> file_names_;
};

}  // namespace

ObjectCache::ObjectCache(Cache cache, std::string project, const Invocation& invocation,
                         const CompilePlan& plan, const std::string& plan_folder,
                         const Variables& environment)
    : cache_(std::move(cache)), project_(std::move(project)) {
  if (!cache_.usable()) {
    return;
  }
  Strings commands = plan.preprocessors;
  for (const Strings& stage : plan.stages) {
    append(commands, stage);
  }
  key_ = {file_stamp(own_program_path()), hash_of(try_read(invocation.source).value_or(""))};
  Strings programs;
  for (const std::string& command : commands) {
    key_.push_back(replace_all(command, plan_folder, ""));
    add_once(programs, replace_all(shell_words(command).at(0), "$CICC_PATH", environment.get("CICC_PATH")));
    // A home folder may be shared by machines with other processors.
    key_.push_back(command.contains("=native") ? host_name() : "");
  }
  for (const std::string& program : programs) {
    key_.push_back(identity_of(program, environment));
  }
  folders_ = header_folders(shell_words(plan.preprocessors.front()));
  append(folders_, {"/usr/local/include", "/usr/include"});
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    key_.push_back(environment.get(name));
    append(folders_, environment.list(name));
  }
  for (const char* name : {"GCC_EXEC_PREFIX", "COMPILER_PATH", "NVVMIR_LIBRARY_DIR"}) {
    key_.push_back(environment.get(name));
  }
  // Debug information spells the current folder this way, where it can.
  key_.push_back(real_path(environment.get("PWD")) == current_folder() ? environment.get("PWD")
                                                                       : current_folder());
}

bool ObjectCache::is_in_project(const std::string& file) const {
  return !is_absolute(file) || is_within(file, project_);
}

std::string ObjectCache::fingerprint(const Strings& files, const Strings& probed) const {
  std::string facts;
  Rivals rivals;
  Strings folders = folders_;
  for (const std::string& file : files) {
    rivals.expect(file);
    if (is_in_project(file)) {
      facts += hash_of(try_read(file).value_or("missing"));
    }
    // A quoted #include looks beside its own file first.
    if (std::ranges::none_of(folders, [&](const std::string& folder) { return is_within(file, folder); })) {
      add_once(folders, file.contains("/") ? parent_of(file) : ".");
    }
  }
  for (const std::string& header : probed) {
    rivals.expect(header);
  }
  for (const std::string& folder : folders) {
    rivals.list(folder, facts);
  }
  return hash_of(facts);
}

std::optional<CompiledObject> ObjectCache::load() const {
  const std::optional<std::string> entry = cache_.load(kind, key_);
  if (!entry) {
    return std::nullopt;
  }
  std::string_view rest = *entry;
  const auto take = [&] { return before(std::exchange(rest, after(rest, terminator)), terminator); };
  const std::string_view stored_fingerprint = take();
  const Strings files = strings_of(take());
  if (fingerprint(files, strings_of(take())) != stored_fingerprint) {
    return std::nullopt;
  }
  const std::string_view messages = take();
  return CompiledObject{std::string(rest), std::string(messages), files};
}

void ObjectCache::store(const CompiledObject& object) const {
  if (!cache_.usable() || object.messages.contains(terminator)) {
    return;
  }
  std::set<std::string> probed_set;
  Strings outside;
  for (const std::string& file : object.files) {
    const std::optional<std::string> text = try_read(file);
    if (!text || text->size() == default_read_limit || depends_on_more_than_its_text(*text)) {
      return;
    }
    add_probed_headers(*text, probed_set);
    if (!is_in_project(file)) {
      outside.push_back(file);
    }
  }
  const Strings probed(probed_set.begin(), probed_set.end());
  const Strings fields{fingerprint(object.files, probed), join(object.files, "\n"), join(probed, "\n"),
                       object.messages, object.bytes};
  // A time yet to come is no edit: it came with the file.
  if (std::ranges::none_of(object.files, [&, now = file_time_now()](const std::string& file) {
        const FileTime written = time_written(file);
        return written > start_ - clock_tick && written <= now;
      })) {
    cache_.store(kind, key_, join(fields, terminator), outside);
  }
}

}  // namespace gpubuild
