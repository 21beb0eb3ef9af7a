#include "compile/fast_compile.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "compile/object_cache.h"
#include "compile/plan.h"
#include "compile/preprocessed.h"
#include "compile/pruning.h"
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
      for (std::string& file : files_included_by(texts.back())) {
        headers.insert(std::move(file));
      }
    }
    object.files = {invocation.source};
    object.files.insert(object.files.end(), headers.begin(), headers.end());
    try {
      object.messages += compile(texts, Bodies::Hollowed);
    } catch (const Error& error) {
      if (!std::string_view(error.what()).contains(hollow_function_called)) {
        throw;
      }
      object.messages += compile(texts, Bodies::Kept);
    }
    object.bytes = read_file(invocation.object, largest_object);
    return object;
  }

 private:
  std::string compile(const Strings& texts, Bodies bodies) {
    if (plan_.texts.front().ends_with(".ii")) {
      const Strings results = pruned(texts, project_, bodies);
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

}  // namespace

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

}  // namespace gpubuild
