#include "builder/build.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "builder/driver.h"
#include "builder/repairs.h"
#include "builder/verify.h"
#include "platform/file_lock.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/log.h"
#include "project/folder.h"
#include "project/profiles.h"

namespace gpubuild {
namespace {

BuildDriver driver_of(const ProjectBuild& build) {
  static const std::map<std::string_view, BuildDriver> drivers{
#define GPUBUILD_SYSTEM(name) {#name, name##_driver()},
#include "build_systems.inc"
#include "patch/journal.h"
#include "platform/permissions.h"
#undef GPUBUILD_SYSTEM
  };
  return drivers.at(build.system->name);
}

BuildOptions parse_options(const BuildRequest& request, const Project& project) {
  const BuildDriver driver = project.builds.empty() ? BuildDriver() : driver_of(project.builds[0]);
  if (request.install && driver.install == nullptr) {
    throw Error(fmt::format("there is no setup.py in {} to install", project.folder));
  }
  if (!request.options.empty() && (!driver.takes_options || !request.command.empty())) {
    throw Error("--option is for a CMake or Make build that gpubuild runs itself");
  }
  BuildOptions options;
  for (const std::string& text : request.options) {
    if (!text.contains('=') || !is_option_name(before(text, "="))) {
      throw Error("--option " + text + " is not of the form NAME=VALUE");
    }
    options[std::string(before(text, "="))] = after(text, "=");
  }
  return options;
}

[[noreturn]] void refuse_without_build(const Project& project) {
  const Strings scripts = project.shell_scripts_calling_nvcc();
  throw Error(
      fmt::format("no build script that gpubuild knows in {} compiles CUDA code{}; name the build "
                  "command after --, as "
                  "in: gpubuild build -- bash {}",
                  project.folder, scripts.empty() ? "" : ", but nvcc is called in " + join(scripts, ", "),
                  scripts.empty() ? "make.sh" : quote_for_sh(scripts[0])));
}

// Building repairs the source and runs the scripts of everything below.
void refuse_if_no_project(const Project& project, const Variables& environment) {
  const Strings inner = project.separate_projects();
  const bool has_own_build = !project.builds.empty() && project.builds[0].prefix().empty();
  const bool is_home = project.folder == parent_of(project.folder) ||
                       same_path(project.folder, real_path(environment.get("HOME"))) ||
                       same_path(project.folder, real_path(environment.get("USERPROFILE")));
  if (inner.size() > 1 || (is_home && !has_own_build)) {
    throw Error(fmt::format("{} is no project{}; name the folder of one{}", project.folder,
                            is_home ? " but a home or root folder" : " but holds several",
                            inner.empty() ? "" : ", such as " + inner.front()));
  }
}

// One build with one set of compilers.
struct Attempt {
  BuildJob job;
  std::unique_ptr<SpeedUps> speed_ups;  // pip builds once more, and must do it the same way
  ProcessResult result;
  Strings products;
  Verification verification;
  std::optional<Finding> failure;

  bool passed() const { return result.ok() && !has_errors(verification.findings); }
};

// Runs each of the project's builds, and adds what came of them to the report.
class Builder {
 public:
  // The second job, if there is one, has nvcc's older compiler for every file.
  Builder(const BuildRequest& request, std::vector<BuildJob> jobs, Repairs repairs, StepsReport& report)
      : request_(request), jobs_(std::move(jobs)), repairs_(std::move(repairs)), report_(report) {}

  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  // After a build as root, the project's owner must be able to build too.
  ~Builder() {
    give_to_folders_owner(project_.path(".gpubuild"));
    for (const ProjectBuild& build : project_.builds) {
      give_to_folders_owner(project_.path(build.prefix() + output_folder));
    }
  }

  // One that fails does not stop the others.
  void build_all() {
    std::vector<ProjectBuild> builds = project_.builds;
    if (!request_.command.empty()) {
      builds = {{project_.is_python() ? builds[0].system : nullptr, "", project_.has_cuda_sources}};
    }
    for (const ProjectBuild& build : builds) {
      for (BuildJob& job : jobs_) {
        job.build = build;
      }
      log::progress(
          fmt::format("Building {}with {}; the log is {}", build.script.empty() ? "" : build.script + " ",
                      count_of(allows_speed_ups() ? jobs_[0].fast_jobs : jobs_[0].jobs, "job"), log_.path()));
      take(with_either_compiler());
    }
    const std::string tally =
        builds.size() == 1 ? "" : fmt::format("{} of {} built; ", built_.size(), builds.size());
    report_.record({"build", passed_if(built_.size() == builds.size()),
                    tally + how_compiled_ + "the log is " + log_.path()});
    if (!built_.empty()) {
      conclude();
    }
  }

 private:
  // A command of the user's might not bear being run twice, and nothing here has met MSVC.
  bool allows_speed_ups() const {
    return !request_.plain && request_.command.empty() && host_os == Os::Linux;
  }

  BinaryStamps binaries(const BuildJob& job, const BuildDriver& driver, const Inputs& inputs) const {
    BinaryStamps stamps = binaries_in_project(job, driver.builds_apart, inputs.neighbours());
    if (!request_.command.empty()) {
      stamps.merge(installed_binaries(job));
    }
    return stamps;
  }

  void run(Attempt& attempt, bool is_repeated = false) {
    BuildJob& job = attempt.job;
    const BuildDriver driver = request_.command.empty() ? driver_of(job.build) : BuildDriver();
    BuildRecord record(job, job.build.script + join(request_.command, " "),
                       [&](const Inputs& inputs) { return binaries(job, driver, inputs); });
    job.generated = record.untouched_generated_paths();
    job.neighbours = record.inputs().neighbours();
    const bool has_own_rules = std::ranges::any_of(
        driver.own_rules, [&](const std::string& word) { return record.inputs().is_word_of_scripts(word); });
    const Notices notices = has_own_rules ? Notices::Nothing : driver.notices;
    job.is_outdated = record.is_outdated(notices);
    if (job.is_outdated && driver.discard != nullptr) {
      driver.discard(job, record.earlier_products());
    }
    const bool starts_consistent = !job.is_outdated || driver.discard != nullptr;
    record.set_consistent(starts_consistent);
    EarlyLoader early(job);
    attempt.result = request_.command.empty()
                         ? driver.build(job, log_)
                         : log_.run(command_from(request_.command, job.environment, project_.folder));
    patch::Journal::keep_safe(project_.folder);
    const BuildRecord::Made made =
        record.take_results(attempt.speed_ups ? attempt.speed_ups->headers_read() : Strings(), notices);
    attempt.products = made.products;
    const Findings gaps = check_completeness(made, log_.complaints(), record.inputs(), job);
    record.set_consistent(starts_consistent || (attempt.result.ok() && gaps.empty()));
    // Under Make, nothing may have ordered the compiles after that.
    if (made.rewrote_a_header && attempt.result.ok() && driver.build != nullptr &&
        driver.discard == nullptr && !is_repeated) {
      log::progress("A header changed during the build; building again");
      run(attempt, true);
    } else if (attempt.result.ok()) {
      attempt.verification = verify_products(attempt.products, job, early);
      attempt.verification.findings.insert(attempt.verification.findings.begin(), gaps.begin(), gaps.end());
    }
  }

  // With the speed-ups first, and again without them if they may be why it failed.
  Attempt attempt_once(const BuildJob& job) {
    Attempt attempt{job};
    attempt.speed_ups = allows_speed_ups() ? std::make_unique<SpeedUps>(attempt.job) : nullptr;
    run(attempt);
    if (attempt.speed_ups &&
        (attempt.result.ok() ? attempt.verification.fails_to_load && attempt.speed_ups->compiled_any()
                             : !attempt.speed_ups->failed_plainly())) {
      log::progress("That did not work; building again without speed-ups, in case they are the cause");
      attempt = {job};
      attempt.job.set_jobs(job.fitting_jobs);
      run(attempt);
    }
    if (!attempt.result.ok()) {
      attempt.failure =
          log_.failure(job.build.prefix().empty() ? "the project's build" : job.build.script, attempt.result);
    }
    return attempt;
  }

  // Again for as long as a failure calls for more edits.
  Attempt attempt_with(const BuildJob& job) {
    Attempt attempt = attempt_once(job);
    if (!attempt.failure) {
      return attempt;
    }
    const Explanation failure = log_.explanation();
    const bool may_repeat = request_.command.empty();
    if (const std::size_t count = repairs_.make_possible_edits(failure); count > 0) {
      const std::string made = count_of(count, "more edit") + " where the compiler asked";
      how_compiled_ += made + "; ";
      if (may_repeat) {
        log::progress("Made " + made + "; building again");
        return attempt_with(job);
      }
      attempt.failure->fix = "gpubuild has now repaired this: run the same command again";
    } else if (may_repeat) {
      std::optional<Attempt> unrepaired;
      if (const auto taken_back = repairs_.take_back(
              failure, [&] { return unrepaired.emplace(attempt_once(job)).result.ok(); })) {
        report_.findings.push_back(*taken_back);
        return std::move(*unrepaired);
      }
    }
    return attempt;
  }

  // Old source may need the older compiler. Once either has worked, a failure is the source's, and only that
  // one is tried. If neither ever has, the user's own compiler has the word.
  Attempt with_either_compiler() {
    const std::string record =
        fmt::format("{}-{}.compiler", jobs_[0].scratch, hash_of(jobs_[0].build.script).substr(0, 8));
    if (const std::optional<std::string> worked = try_read(record); worked || jobs_.size() == 1) {
      return attempt_with(worked == "old" ? jobs_.back() : jobs_.front());
    }
    Attempt own = attempt_with(jobs_[0]);
    const bool lacks_something = own.failure && (own.failure->id == "library-missing" ||
                                                 own.failure->id == "third-party-headers-missing");
    if ((own.failure && !lacks_something) || has_finding(own.verification.findings, "libstdcxx-too-old")) {
      log::progress(fmt::format("That did not work; building again with {} for every file",
                                describe(jobs_[1].toolchain.host)));
      if (Attempt old = attempt_with(jobs_[1]); old.passed()) {
        write_file(record, "old");
        return old;
      }
    } else if (own.passed()) {
      write_file(record, "own");
    }
    return own;
  }

  void take(Attempt attempt) {
    const Toolchain& chosen = jobs_[0].toolchain;
    if (attempt.failure) {
      if (chosen.cxx && !request_.command.empty()) {
        attempt.failure->fix += fmt::format("\nif the source is too old for {}, pass --host-compiler {}",
                                            describe(*chosen.cxx), quote_for_sh(chosen.host.path));
      }
      report_.findings.push_back(*attempt.failure);
      if (report_.exit_code == 0) {
        report_.exit_code = attempt.result.exit_code > 0 ? attempt.result.exit_code : 2;
      }
      return;
    }
    if (chosen.cxx && !attempt.job.toolchain.cxx) {
      how_compiled_ +=
          fmt::format("all with {}, since {} failed; ", describe(chosen.host), describe(*chosen.cxx));
    }
    if (const std::string summary = attempt.speed_ups ? attempt.speed_ups->summary() : ""; !summary.empty()) {
      how_compiled_ += summary + "; ";
    }
    append(report_.findings, attempt.verification.findings);
    built_.push_back(std::move(attempt));
  }

  void conclude() {
    Strings summaries;
    for (const Attempt& attempt : built_) {
      summaries.push_back(attempt.verification.summary);
    }
    report_.record(
        {"verify", passed_if(std::ranges::all_of(built_, &Attempt::passed)), join(summaries, "; ")});
    if (request_.install && !has_errors(report_.findings)) {
      for (const Attempt& attempt : built_) {
        append(report_.findings, driver_of(attempt.job.build).install(attempt.job, attempt.products, log_));
      }
      report_.record({"install", passed_if(!has_errors(report_.findings)),
                      "editable, in " + jobs_[0].toolchain.python->prefix});
    }
    const Attempt& first = built_[0];
    if (const Strings& modules = first.verification.modules; !modules.empty()) {
      report_.next = fmt::format("import {}{}{}", first.job.toolchain.torch ? "torch, " : "", modules[0],
                                 request_.install ? "" : " in " + first.job.folder());
    } else if (!first.products.empty()) {
      const auto program = std::ranges::find_if_not(
          first.products, [](const std::string& file) { return file_name(file).contains('.'); });
      report_.next = program == first.products.end() ? "use " + project_.path(first.products[0])
                                                     : "run " + project_.path(*program);
    }
  }

  const BuildRequest& request_;
  std::vector<BuildJob> jobs_;
  Repairs repairs_;
  StepsReport& report_;
  const Project& project_ = jobs_[0].project;
  FileLock one_build_at_a_time_{prepared_state_path(project_.folder, "build.lock")};
  BuildLog log_{project_.folder};
  std::vector<Attempt> built_;
  std::string how_compiled_;
};

}  // namespace

StepsReport build(const BuildRequest& request, const std::function<void(const Findings&)>& warn,
                  const Host& host) {
  Selection selection = select_toolchain(request.choice, request.folder, host);
  const Project& project = selection.project;
  refuse_if_no_project(project, host.environment);
  const BuildOptions options = parse_options(request, project);
  const bool has_build = !request.command.empty() || !project.builds.empty();
  if (!has_build && project.compiling_on_import.empty()) {
    refuse_without_build(project);
  }
  const Diagnosis diagnosis = examine(selection, request.examine, host);
  StepsReport report{{{"doctor"}, {"patch"}, {"build"}, {"verify"}}, diagnosis.findings, project.folder};
  if (request.install) {
    report.steps.push_back({"install"});
  }
  report.record(toolchain_step("doctor", diagnosis));
  if (has_errors(report.findings)) {
    return report;
  }
  log::progress("Using " + report.steps.front().detail);
  report.record(patch_step(diagnosis, report.findings));
  if (!has_build) {
    Strings words{"gpubuild", "run", "--project", project.folder};
    append(words, request.choice_as_typed);
    append(words, {"--", "python", "YOUR_SCRIPT.py"});
    report.next = command_line(words, selection.inventory.os);
    report.findings.push_back({"compiles-on-import", Severity::Warning,
                               "nothing was compiled: the project compiles when it is used, so it must run "
                               "with the toolchain's settings",
                               "PyTorch's loader is called in " + join(project.compiling_on_import, ", "),
                               report.next});
    return report;
  }
  Findings lacking = report.findings;
  std::erase_if(lacking, [](const Finding& f) {
    return f.id != "library-missing" && f.id != "third-party-headers-missing";
  });
  warn(lacking);

  std::optional<Toolchain>& toolchain = selection.resolution.toolchain = diagnosis.toolchain;
  const TempFolder temporary;  // nvcc leaves its files behind when it is stopped
  std::vector<BuildJob> jobs;
  const auto add_job = [&] {
    BuildJob& job = jobs.emplace_back(
        prepare_job(project, toolchain.value_or(Toolchain{selection.inventory.os}), selection.inventory,
                    activated_environment(selection, host), request.jobs));
    if (host_os == Os::Linux && is_plain_path(temporary.path())) {
      job.environment.set("TMPDIR", temporary.path());
    }
    job.options = options;
    job.uses_cache = host.cache.usable();
  };
  add_job();
  if (toolchain && toolchain->cxx && request.command.empty()) {
    toolchain->cxx.reset();
    add_job();
  }
  Builder(request, std::move(jobs), Repairs(diagnosis.patches), report).build_all();
  return report;
}

}  // namespace gpubuild
