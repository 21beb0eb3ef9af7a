#include "launcher/object_cache.h"

#include <algorithm>

#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"

// An entry is the messages, \0, and the object.
namespace gpubuild {
namespace {

constexpr std::string_view kind = "objects";
constexpr std::string_view terminator("\0", 1);

std::string stamp_of_program(const std::string& program, const Variables& environment) {
  const std::string path = program.contains("/") ? program : find_program(program, environment).value_or("");
  return real_path(path) + file_stamp(path);
}

// What a step would really run. A host compiler is asked, which sees through a wrapper that adds flags from
// its environment and through -march=native. An update may replace one of the programs that it starts alone.
std::string identity_of(const std::string& command, const Variables& environment) {
  const std::string program =
      replace_all(shell_words(command).at(0), "$CICC_PATH", environment.get("CICC_PATH"));
  std::string identity = command + stamp_of_program(program, environment);
  if (std::ranges::contains(Strings{"cicc", "cudafe++", "ptxas", "fatbinary", "rm"}, file_name(program))) {
    return identity;
  }
  // With -pipe, no temporary file is named.
  const std::string steps = run_process({"/bin/sh", {"-c", command + " -pipe '-###'"}, environment}).output;
  for (const std::string_view line : lines_of(steps)) {
    if (const Strings words = shell_words(line); line.starts_with(' ') && !words.empty()) {
      identity.append(line).append(stamp_of_program(words.front(), environment));
    }
  }
  return identity;
}

// The assembler reads these files itself.
bool includes_in_assembly(std::string_view text) {
  return text.contains(".incbin") || text.contains(".include ") || text.contains(".include\\");
}

}  // namespace

ObjectCache::ObjectCache(Cache cache, const Invocation& invocation, const CompilePlan& plan,
                         const std::string& plan_folder, const Strings& texts, const Variables& environment)
    : cache_(std::move(cache)) {
  if (!cache_.usable() || std::ranges::any_of(texts, includes_in_assembly)) {
    return;
  }
  // nvcc names a module after the source file, and may quote it in PTX.
  key_ = {file_stamp(own_program_path()), hash_of(try_read(invocation.source).value_or("")),
          environment.get("NVVMIR_LIBRARY_DIR")};
  for (const std::string& text : texts) {
    key_.push_back(hash_of(text));
  }
  for (const Strings& stage : plan.stages) {
    for (const std::string& command : stage) {
      key_.push_back(replace_all(identity_of(command, environment), plan_folder, ""));
    }
  }
  // Debug information spells the current folder this way, where it can.
  key_.push_back(real_path(environment.get("PWD")) == current_folder() ? environment.get("PWD")
                                                                       : current_folder());
}

std::optional<CompiledObject> ObjectCache::load() const {
  return (key_.empty() ? std::nullopt : cache_.load(kind, key_)).transform([](std::string_view entry) {
    return CompiledObject{std::string(after(entry, terminator)), std::string(before(entry, terminator))};
  });
}

void ObjectCache::store(const CompiledObject& object) const {
  if (!key_.empty() && !object.messages.contains(terminator)) {
    cache_.store(kind, key_, join({object.messages, object.bytes}, terminator), {});
  }
}

}  // namespace gpubuild
