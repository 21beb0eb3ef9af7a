#include "launcher/launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/credentials.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "launcher/invocation.h"
#include "launcher/object_cache.h"
#include "launcher/prune/premises.h"
#include "launcher/prune/preprocessed.h"
#include "launcher/prune/pruning.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/process.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

constexpr std::size_t largest_text = std::size_t{256} << 20;
constexpr std::size_t largest_object = std::size_t{2} << 30;

std::string output_of(const Command& command) {
  ProcessResult result = run_process(command);
  if (!result.ok()) {
    throw Error("a step " + result.describe_end() + "\n" + result.output);
  }
  return std::move(result.output);
}

CompilePlan plan_of(const Invocation& invocation, const std::string& folder, const Variables& environment) {
  if (!invocation.is_nvcc) {
    return plan_for_host(invocation, folder);
  }
  const std::optional<CompilePlan> plan =
      plan_for_nvcc(invocation, output_of(command_from(nvcc_dry_run(invocation, folder), environment)));
  if (!plan) {
    throw Error("these flags are left to nvcc itself");
  }
  return *plan;
}

// Tells the headers of known libraries from a project's own, which may lie outside its folder and have any
// name.
class Libraries {
 public:
  explicit Libraries(const LaunchSettings& settings) : settings_(settings) {}

  bool hold(std::string_view file) {
    const prune::PruningFacts& facts = prune::pruning_facts();
    return contains_any(file, facts.compilers_headers)
               ? !is_within(real_folder(parent_of(file)), settings_.project) || is_installed(file)
               : contains_any(file, facts.libraries) && is_installed(file);
  }

  bool is_installed(std::string_view file) {
    const std::string& folder = real_folder(parent_of(file));
    return std::ranges::any_of(settings_.installed_headers,
                               [&](const std::string& root) { return is_within(folder, root); });
  }

 private:
  const std::string& real_folder(const std::string& folder) {
    const auto [entry, is_new] = real_folders_.try_emplace(folder);
    return is_new ? entry->second = real_path(folder.empty() ? "." : folder) : entry->second;
  }

  const LaunchSettings& settings_;
  std::map<std::string, std::string> real_folders_;
};

class PlanRunner {
 public:
  PlanRunner(const CompilePlan& plan, Libraries& libraries, const Variables& environment, Slots& slots)
      : plan_(plan), libraries_(libraries), environment_(environment), slots_(slots) {}

  // Returns the compiler's messages.
  std::string preprocess(Strings& texts) {
    slots_.wait_for(1);
    std::string messages = plan_.warnings + run_together(plan_.preprocessors);
    for (const std::string& path : plan_.texts) {
      texts.push_back(read_file(path, largest_text));
    }
    return messages;
  }

  std::string compile(const Strings& texts) {
    try {
      return compile(texts, prune::Bodies::Hollowed);
    } catch (const Error& error) {
      if (!std::string_view(error.what()).contains(prune::hollow_function_called)) {
        throw;
      }
      return compile(texts, prune::Bodies::Kept);
    }
  }

 private:
  std::string compile(const Strings& texts, prune::Bodies bodies) {
    if (plan_.texts.front().ends_with(".ii")) {
      const Strings results =
          prune::pruned(texts, [&](std::string_view file) { return libraries_.hold(file); }, bodies);
      for (const auto [path, text] : std::views::zip(plan_.texts, results)) {
        write_file(path, text);
      }
    }
    std::string messages;
    for (const Strings& stage : plan_.stages) {
      messages += run_together(stage);
    }
    return messages;
  }

  // As many at once as there are slots that no other file wants.
  std::string run_together(const Strings& commands) {
    Strings outputs(commands.size());
    const int width = slots_.take_up_to(std::max(static_cast<int>(commands.size()), 1));
    parallel_for(commands.size(), width, [&](std::size_t index) {
      outputs[index] = output_of({"/bin/sh", {"-c", commands[index]}, environment_});
    });
    slots_.take_up_to(1);
    return join(outputs, "");
  }

  const CompilePlan& plan_;
  Libraries& libraries_;
  const Variables& environment_;
  Slots& slots_;
};

// Writes the object and its dependency file, from the cache or from pruned text, and prints the compiler's
// messages. Throws Error with the reason if that does not work.
CompileOutcome compile_fast(const Invocation& invocation, const Variables& environment,
                            const LaunchSettings& settings, Slots& slots) {
  const TempFolder folder(settings.folder);
  const CompilePlan plan = plan_of(invocation, folder.path(), environment);
  Variables step_environment = environment;
  for (const auto& [name, value] : plan.variables) {
    step_environment.set(name, value);
  }
  step_environment.set("TMPDIR", folder.path());
  Libraries libraries(settings);
  PlanRunner runner(plan, libraries, step_environment, slots);
  Strings texts;
  const std::string messages = runner.preprocess(texts);
  std::set<std::string> headers;
  for (const std::string& text : texts) {
    headers.merge(prune::files_included_by(text));
  }
  Strings files{invocation.source};
  Strings changeable;
  for (const std::string& header : headers) {
    files.push_back(header);
    if (!libraries.is_installed(header) && !libraries.hold(header)) {
      changeable.push_back(absolute_path(header));
    }
  }
  note_headers(settings, changeable);
  if (!invocation.is_nvcc) {  // which itself compiles what it has preprocessed
    prune::check_compiles_as_its_source(texts.front(),
                                        [&](std::string_view file) { return libraries.hold(file); });
  }
  const ObjectCache cache(
      Cache(Cache::default_folder(environment), settings.uses_cache, Cache::limit_from(environment)),
      invocation, plan, folder.path(), texts, step_environment);
  std::optional<CompiledObject> object = cache.load();
  const bool is_cached = object.has_value();
  if (is_cached) {
    write_file(invocation.object, object->bytes);
  } else {
    object = CompiledObject{.messages = runner.compile(texts)};
    object->bytes = read_file(invocation.object, largest_object);
    cache.store(*object);
  }
  if (!invocation.dependency_file.empty()) {
    write_file(invocation.dependency_file, dependency_rule(invocation, files));
  }
  print(Stream::Err, messages + object->messages);
  return is_cached ? CompileOutcome::Cached : CompileOutcome::Fast;
}

// As the shell, gcc, nvcc and their parts report it.
bool ran_out_of_memory(const ProcessResult& result) {
  for (const std::string_view sign :
       {"Killed", "signal 9", "out of memory", "Out of memory", "Cannot allocate memory"}) {
    if (!result.ok() && result.output.contains(sign)) {
      return true;
    }
  }
  return result.exit_code == 128 + 9;
}

ProcessResult run_with(int count, Command command, Slots& slots) {
  std::string output;
  command.on_output = [&](std::string_view piece) { output += piece; };
  command.shares_input_and_output = true;
  slots.wait_for(count);
  ProcessResult result = run_process(command);
  result.output += output;
  return result;
}

}  // namespace

int launch_compiler(const Strings& words, const Variables& environment) {
  const LaunchSettings settings = LaunchSettings::from(environment);
  const Command plain = command_from(words, environment);
  const std::optional<Invocation> invocation = parse_invocation(words);
  if (!invocation && !compiles_files(words)) {
    return hand_over_to(plain);
  }
  const auto note_fallback = [&](const std::string& reason) {
    append_private_file(settings.fallback_log, without_credentials(reason) + "\n");
  };
  Slots slots(settings.folder, settings.slots);
  if (invocation) {
    try {
      add_to_tally(settings, compile_fast(*invocation, environment, settings, slots));
      return 0;
    } catch (const std::exception& error) {
      note_fallback(fmt::format("{}: {}", invocation->source, error.what()));
    }
  } else {
    note_fallback("its flags leave it to the compiler: " + join(words, " "));
  }
  ProcessResult result = run_with(settings.plain_slots, plain, slots);
  if (ran_out_of_memory(result) && settings.plain_slots < settings.slots) {
    result = run_with(settings.slots, plain, slots);
  }
  print(Stream::Err, result.output);
  add_to_tally(settings, result.ok() ? CompileOutcome::Plain : CompileOutcome::Failed);
  return result.exit_code < 0 ? 127 : result.exit_code;
}

}  // namespace gpubuild
