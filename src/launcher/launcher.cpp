#include "launcher/launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "launcher/invocation.h"
#include "launcher/object_cache.h"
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

class PlanRunner {
 public:
  PlanRunner(const CompilePlan& plan, const std::string& project, const Variables& environment, Slots& slots)
      : plan_(plan), project_(project), environment_(environment), slots_(slots) {}

  CompiledObject run(const Invocation& invocation) {
    slots_.wait_for(1);
    CompiledObject object{.messages = plan_.warnings + run_together(plan_.preprocessors)};
    Strings texts;
    std::set<std::string> headers;
    for (const std::string& path : plan_.texts) {
      texts.push_back(read_file(path, largest_text));
      for (std::string& file : prune::files_included_by(texts.back())) {
        headers.insert(std::move(file));
      }
    }
    object.files = {invocation.source};
    object.files.insert(object.files.end(), headers.begin(), headers.end());
    try {
      object.messages += compile(texts, prune::Bodies::Hollowed);
    } catch (const Error& error) {
      if (!std::string_view(error.what()).contains(prune::hollow_function_called)) {
        throw;
      }
      object.messages += compile(texts, prune::Bodies::Kept);
    }
    object.bytes = read_file(invocation.object, largest_object);
    return object;
  }

 private:
  std::string compile(const Strings& texts, prune::Bodies bodies) {
    if (plan_.texts.front().ends_with(".ii")) {
      const Strings results = prune::pruned(texts, project_, bodies);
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
  const std::string& project_;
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
  const ObjectCache cache(
      Cache(Cache::default_folder(environment), settings.uses_cache, Cache::limit_from(environment)),
      settings.project, invocation, plan, folder.path(), step_environment);
  std::optional<CompiledObject> object = cache.load();
  const bool is_cached = object.has_value();
  if (is_cached) {
    write_file(invocation.object, object->bytes);
  } else {
    object = PlanRunner(plan, settings.project, step_environment, slots).run(invocation);
    cache.store(*object);
  }
  if (!invocation.dependency_file.empty()) {
    write_file(invocation.dependency_file, dependency_rule(invocation, object->files));
  }
  print(Stream::Err, object->messages);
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
  if (!invocation && (!std::ranges::contains(words, "-c") || std::ranges::contains(words, "-") ||
                      std::ranges::contains(words, "-E"))) {
    return hand_over_to(plain);
  }
  Slots slots(settings.folder, settings.slots);
  if (invocation) {
    try {
      add_to_tally(settings, compile_fast(*invocation, environment, settings, slots));
      return 0;
    } catch (const std::exception& error) {
      append_file(settings.fallback_log, fmt::format("{}: {}\n", invocation->source, error.what()));
    }
  } else {
    append_file(settings.fallback_log,
                fmt::format("its flags leave it to the compiler: {}\n", join(words, " ")));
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
