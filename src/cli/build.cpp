#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "base/hash.h"
#include "base/lists.h"
#include "base/log.h"
#include "build/native.h"
#include "build/on_import.h"
#include "build/products.h"
#include "build/setuptools.h"
#include "build/speed_ups.h"
#include "cli/commands.h"
#include "cli/examination.h"
#include "platform/file_lock.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/writing.h"
#include "project/profiles.h"
#include "project/state_folder.h"

namespace gpubuild {
namespace {

struct Options {
  std::string project = ".";
  std::string jobs;
  bool install = false;
  bool plain = false;
  Strings command;
  Strings build_options;
  ChoiceOptions choice;
  ExamineOptions examine;
};

void check_usage(const Options& options, const Needs& needs) {
  if (!options.jobs.empty() && parse_int(options.jobs).value_or(0) < 1) {
    throw Error("--jobs " + options.jobs + " is not a positive number");
  }
  if (options.install && needs.build_system != BuildSystem::Setuptools) {
    throw Error(fmt::format("there is no setup.py in {} to install", needs.folder));
  }
  const bool is_native = needs.build_system == BuildSystem::CMake || needs.build_system == BuildSystem::Make;
  if (!options.build_options.empty() && (!is_native || !options.command.empty())) {
    throw Error("--option is for a CMake or Make build that gpubuild runs itself");
  }
}

BuildOptions parse_build_options(const Strings& texts) {
  BuildOptions options;
  for (const std::string& text : texts) {
    if (!text.contains("=") || !is_option_name(before(text, "="))) {
      throw Error("--option " + text + " is not of the form NAME=VALUE");
    }
    options[std::string(before(text, "="))] = after(text, "=");
  }
  return options;
}

Strings pins_of(ChoiceOptions choice) {
  Strings words;
  for (const Flag& flag : choice.flags()) {
    if (const auto* value = std::get_if<std::string*>(&flag.target); value != nullptr && !(*value)->empty()) {
      append(words, {flag.names, **value});
    }
  }
  return words;
}

ProcessResult run_build(const Options& options, const BuildJob& job, BuildLog& log) {
  if (!options.command.empty()) {
    return log.run(command_from(options.command, job.environment, job.needs.folder));
  }
  switch (job.build.system) {
    case BuildSystem::CMake: return build_with_cmake(job, log);
    case BuildSystem::Make: return build_with_make(job, log);
    default: return build_with_setuptools(job, log);
  }
}

struct Built {
  BuildJob job;
  Strings products;
  std::unique_ptr<SpeedUps> speed_ups;  // pip builds once more, and must do it the same way
};

// What the project's builds have come to so far.
struct Progress {
  int exit_code = exit_ok;  // of the first that failed
  Strings failed;
  Strings verified;
  bool verifies = true;
  Findings findings;
  std::string compiled;
  std::vector<Built> built;
};

struct Attempt {
  ProcessResult result;
  Strings products;
  Verification verification;
};

Attempt attempt(const Options& options, const BuildJob& job, const BinaryStamps& before, BuildLog& log) {
  EarlyLoader early(job);
  Attempt made{run_build(options, job, log)};
  if (made.result.ok()) {
    made.products = products_between(before, binaries_in(job), job.build.prefix());
    made.verification = verify_products(made.products, job, early);
  }
  return made;
}

// A command of the user's might not bear being run twice, and nothing here has met MSVC.
bool allows_speed_ups(const Options& options) {
  return !options.plain && options.command.empty() && host_os == Os::Linux;
}

// One build with one set of compilers.
struct Trial {
  BuildJob job;
  std::unique_ptr<SpeedUps> speed_ups;
  Attempt made;
  std::optional<Finding> failure;

  bool passed() const { return !failure && !has_errors(made.verification.findings); }
};

Trial try_job(const Options& options, const BuildJob& plain_job, const BinaryStamps& before, BuildLog& log) {
  Trial trial{plain_job};
  auto& [job, speed_ups, made, failure] = trial;
  speed_ups = allows_speed_ups(options) ? std::make_unique<SpeedUps>(job) : nullptr;
  made = attempt(options, job, before, log);
  const bool does_not_load =
      std::ranges::contains(made.verification.findings, "module-does-not-load", &Finding::id);
  if (speed_ups &&
      (made.result.ok() ? does_not_load && speed_ups->compiled_any() : !speed_ups->failed_plainly())) {
    log::progress("That did not work; building again without speed-ups, in case they are the cause");
    speed_ups.reset();
    job = plain_job;
    job.set_jobs(job.fitting_jobs);
    made = attempt(options, job, before, log);
  }
  if (!made.result.ok()) {
    failure = log.failure(job.build.prefix().empty() ? "the project's build" : job.build.script, made.result);
  }
  return trial;
}

// Old source may need nvcc's older compiler for every file, which is the second job. Whichever worked last
// goes first, and if neither works, the user's own compiler has the word.
Trial try_jobs(const Options& options, const std::vector<BuildJob>& jobs, BuildLog& log) {
  const BinaryStamps before = binaries_in(jobs.front());
  if (jobs.size() == 1) {
    return try_job(options, jobs.front(), before, log);
  }
  const std::string note =
      fmt::format("{}-{}.fails", jobs[0].scratch, hash_of(jobs[0].build.script).substr(0, 8));
  std::array<Trial, 2> trials;
  for (const std::size_t turn : {0, 1}) {
    const std::size_t index = is_file(note) ? 1 - turn : turn;
    if (turn > 0) {
      log::progress(fmt::format("That did not work; building again with {} for C and C++ files",
                                describe(jobs[index].toolchain.cxx_compiler())));
    }
    trials.at(index) = try_job(options, jobs[index], before, log);
    if (trials.at(index).passed()) {
      index == 0 ? remove_path(note) : write_file(note, "");
      return std::move(trials.at(index));
    }
    if (!trials.at(index).failure && index == 0 &&
        !std::ranges::contains(trials[0].made.verification.findings, "libstdcxx-too-old", &Finding::id)) {
      break;
    }
  }
  return std::move(trials[0]);
}

void build_one(const Options& options, const std::vector<BuildJob>& jobs, BuildLog& log, Progress& progress) {
  auto [job, speed_ups, made, failure] = try_jobs(options, jobs, log);
  if (failure) {
    progress.findings.push_back(*failure);
    if (progress.failed.empty()) {
      progress.exit_code = made.result.exit_code > 0 ? made.result.exit_code : exit_usage;
    }
    progress.failed.push_back(job.build.script);
    return;
  }
  if (jobs.front().toolchain.cxx && !job.toolchain.cxx) {
    progress.compiled += fmt::format("all with {}, since {} failed; ", describe(job.toolchain.host),
                                     describe(*jobs.front().toolchain.cxx));
  }
  if (const std::string summary = speed_ups ? speed_ups->summary() : ""; !summary.empty()) {
    progress.compiled += summary + "; ";
  }
  append(progress.findings, made.verification.findings);
  progress.verified.push_back(made.verification.summary);
  progress.verifies &= !has_errors(made.verification.findings);
  progress.built.push_back({std::move(job), made.products, std::move(speed_ups)});
}

// One that fails does not stop the others. Returns the exit code.
int build_all(const Options& options, std::vector<BuildJob> jobs, Steps& steps, Findings& findings) {
  const BuildJob& job = jobs.front();
  const FileLock one_build_at_a_time(prepared_state_path(job.needs.folder, "build.lock"));
  BuildLog log(job.needs.folder);
  std::vector<ProjectBuild> builds = job.needs.builds;
  if (!options.command.empty()) {
    const bool is_python = job.needs.build_system == BuildSystem::Setuptools;
    builds = {{is_python ? BuildSystem::Setuptools : BuildSystem::None, "", job.needs.has_cuda_sources}};
  }
  Progress progress;
  for (const ProjectBuild& build : builds) {
    for (BuildJob& each : jobs) {
      each.build = build;
    }
    log::progress(
        fmt::format("Building {}with {}; the log is {}", build.script.empty() ? "" : build.script + " ",
                    count_of(allows_speed_ups(options) ? job.fast_jobs : job.jobs, "job"), log.path()));
    build_one(options, jobs, log, progress);
  }
  append(findings, progress.findings);
  const std::string tally =
      builds.size() == 1 ? "" : fmt::format("{} of {} built; ", progress.verified.size(), builds.size());
  record(steps, {"build", passed_if(progress.failed.empty()),
                 tally + progress.compiled + "the log is " + log.path()});
  if (!progress.verified.empty()) {
    record(steps, {"verify", passed_if(progress.verifies), join(progress.verified, "; ")});
  }
  if (options.install && !has_errors(findings)) {
    for (const Built& built : progress.built) {
      append(findings, install_editable(built.job, built.products, log));
    }
    record(steps,
           {"install", passed_if(!has_errors(findings)), "editable, in " + job.toolchain.python->prefix});
  }
  return progress.exit_code == exit_ok && has_errors(findings) ? exit_problem : progress.exit_code;
}

Outcome build(const Options& options, const Context& context) {
  require_this_machine(options.choice);
  const Selection selection = select_toolchain(options.choice, options.project, context);
  check_usage(options, selection.needs);
  const BuildOptions build_options = parse_build_options(options.build_options);
  const bool has_build = !options.command.empty() || !selection.needs.builds.empty();
  const Findings import_advice =
      has_build ? Findings()
                : advice_for_import(selection.needs, pins_of(options.choice), selection.inventory.os);
  if (!has_build && import_advice.empty()) {
    throw Error(fmt::format(
        "no setup.py, CMakeLists.txt or Makefile in {} compiles CUDA code; name the build command "
        "after --, as in: gpubuild build -- ./make.sh",
        selection.needs.folder));
  }
  const Diagnosis diagnosis = examine(selection, options.examine, context);
  Findings findings = diagnosis.findings;
  Steps steps = planned_steps({"doctor", "patch", "build", "verify"});
  if (options.install) {
    steps.push_back({.name = "install"});
  }
  record(steps, toolchain_step("doctor", diagnosis));
  if (has_errors(findings)) {
    return steps_outcome(exit_problem, steps, findings, selection.needs.folder, context);
  }
  log::progress("Using " + steps.front().detail);
  record(steps, patch_step(diagnosis, findings));
  if (!has_build) {
    append(findings, import_advice);
    return steps_outcome(exit_ok, steps, findings, selection.needs.folder, context);
  }
  // These would otherwise be seen only after the compile that they may end.
  Findings lacking = findings;
  std::erase_if(lacking, [](const Finding& f) {
    return f.id != "library-missing" && f.id != "third-party-headers-missing";
  });
  report_aside(lacking, context);
  const auto job_for = [&](const Selection& chosen) {
    BuildJob job = prepare_job(
        chosen.needs, chosen.resolution.toolchain.value_or(Toolchain{chosen.inventory.os}), chosen.inventory,
        activated_environment(chosen, context), parse_int(options.jobs).value_or(0));
    job.options = build_options;
    job.uses_cache = context.cache.usable();
    return job;
  };
  std::vector<BuildJob> jobs{job_for(selection)};
  if (jobs.front().toolchain.cxx && options.command.empty()) {
    Selection one_compiler = selection;
    one_compiler.resolution.toolchain->cxx.reset();
    jobs.push_back(job_for(one_compiler));
  }
  const int exit_code = build_all(options, std::move(jobs), steps, findings);
  return steps_outcome(exit_code, steps, findings, selection.needs.folder, context);
}

}  // namespace

CommandSpec build_command() {
  const auto options = std::make_shared<Options>();
  std::vector<Flag> flags{
      {"DIR", "", "The project; by default the current folder", &options->project},
      {"--install", "", "Also make an editable install, which touches no other package", &options->install},
      {"-j,--jobs", "N", "Compile N files at once; by default as many as cores and memory allow",
       &options->jobs},
      {"--option", "NAME=VALUE", "Set this CMake or Make option; may be repeated", &options->build_options},
      {"--plain", "", "Compile as the project does, with none of the speed-ups", &options->plain},
      {"--quick", "", "Skip the proof", &options->examine.quick},
      options->examine.no_patch_flag(),
      options->examine.require_gpu_flag()};
  append(flags, options->choice.flags());
  return {.name = "build",
          .summary = "Choose a toolchain, repair the source, build it, and check the result",
          .examples = {"gpubuild build maskrcnn-benchmark", "gpubuild build --arch 8.6 --install",
                       "gpubuild build darknet --option CUDNN=1", "gpubuild build some-project -- ./make.sh"},
          .flags = flags,
          .child_command = &options->command,
          .run = [options](const Context& context) { return build(*options, context); }};
}

}  // namespace gpubuild
