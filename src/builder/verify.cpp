#include "builder/verify.h"

#include <fmt/format.h>

#include "base/hash.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "builder/driver.h"
#include "builder/loading.h"
#include "doctor/binary.h"
#include "platform/files.h"
#include "platform/process.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

void check_device_code(const std::string& file, const BinaryFacts& facts, const Toolchain& toolchain,
                       Findings& findings) {
  Archs missing = toolchain.archs;
  std::erase_if(missing, [&](const Arch& arch) { return facts.runs_on(arch.sm); });
  if (facts.has_device_code() && !missing.empty()) {
    // A default list is a guess, which a project may narrow.
    findings.push_back(
        {"no-kernel-image", toolchain.archs_are_guessed ? Severity::Warning : Severity::Error,
         "the result holds no code for architecture " + describe(missing),
         "it was compiled for " + describe(facts.archs()),
         "the build script names its own architectures: remove them, so that the settings apply", file});
  }
  const int chosen = toolchain.cuda.version.part(0);
  for (int major : facts.runtime_majors) {
    if (major != chosen) {
      findings.push_back(
          {"cuda-runtime-lib-missing", Severity::Error,
           fmt::format("the result links the runtime of CUDA {}, not of CUDA {}", major, chosen),
           "the chosen toolkit is " + toolchain.cuda.root,
           "the build script names another toolkit's folder: make it use CUDA_HOME", file});
    }
  }
}

std::string last_words(const ProcessResult& result) {
  const std::vector<std::string_view> lines = lines_of(trim(result.output));
  return lines.empty() ? "Python " + result.describe_end() : std::string(lines.back());
}

// The driver's own library is the one thing that a machine without a GPU cannot be expected to have.
bool lacks_only_driver(const ProcessResult& result) {
  return result.output.contains("libcuda.so.1: cannot open");
}

void add_load_failure(const Finding& finding, Verification& verification) {
  verification.findings.push_back(finding);
  verification.fails_to_load |= finding.id != "libstdcxx-too-old" && finding.id != "cuda-library-not-linked";
}

void check_loading(const Strings& modules, const BuildJob& job, EarlyLoader& early,
                   Verification& verification) {
  const bool all_load = early.loads_all(modules);
  Strings& loaded = verification.modules;
  for (const std::string& file : modules) {
    const ProcessResult result = all_load ? ProcessResult() : load_module(file, job);
    if (all_load || has_loaded(result)) {
      loaded.push_back(module_name(join_path(job.project.folder, file)).name);
    } else if (lacks_only_driver(result)) {
      verification.findings.push_back({"no-gpu", Severity::Warning,
                                       "the result was not loaded: it needs the NVIDIA driver", "",
                                       "import it on a machine with a GPU", file});
    } else {
      add_load_failure(load_failure(file, last_words(result), job), verification);
    }
  }
  if (!loaded.empty()) {
    verification.summary += "; loaded " + join(loaded, ", ");
  }
}

}  // namespace

BinaryStamps binaries_in(const BuildJob& job, bool builds_apart) {
  BinaryStamps stamps;
  Strings files = project_files(job.project.folder);
  if (builds_apart) {
    const std::string prefix = job.build.prefix() + output_folder + "/";
    for (const std::string& file : project_files(job.project.path(prefix))) {
      files.push_back(prefix + file);
    }
  }
  for (const std::string& file : files) {
    // setuptools copies what it makes there to its real place.
    const bool is_staged = ("/" + file).contains("/build/lib.") || ("/" + file).contains("/build/temp.");
    if (const std::string path = join_path(job.project.folder, file);
        !is_staged && is_library_or_program(path)) {
      // Not file_stamp, which the driver for Make changes on files that it leaves as they were.
      stamps[file] = fmt::format("{} {}", time_written(path), file_size(path).value_or(0));
    }
  }
  return stamps;
}

Strings products_of(const BuildJob& job, const std::string& name, const BinaryStamps& before,
                    const BinaryStamps& after) {
  const std::string record = prepared_state_path(
      job.project.folder, fmt::format("products-{}-{}", job.fingerprint, hash_of(name).substr(0, 8)));
  const std::string text = try_read(record).value_or("");
  const std::vector<std::string_view> earlier = lines_of(text);
  Strings products;
  for (const auto& [file, stamp] : after) {
    const auto old = before.find(file);
    if (old == before.end() || old->second != stamp || std::ranges::contains(earlier, file)) {
      products.push_back(file);
    }
  }
  write_file(record, join(products, "\n"));
  return products;
}

Verification verify_products(const Strings& products, const BuildJob& job, EarlyLoader& early) {
  Verification verification;
  Archs archs;
  Strings modules;
  Strings others;
  Strings linked;
  for (const std::string& file : products) {
    const std::string bytes = read_file(join_path(job.project.folder, file), largest_binary);
    const BinaryFacts facts = read_binary(bytes);
    append(archs, facts.archs());
    check_device_code(file, facts, job.toolchain, verification.findings);
    const bool for_python = job.build.is_python() || bytes.contains("PyInit_");
    if (is_library(file) && for_python && job.toolchain.python) {
      modules.push_back(file);
    } else if (!is_link(join_path(job.project.folder, file))) {
      if (facts.has_device_code()) {
        others.push_back(file);
      }
      if (bytes.starts_with("\177ELF")) {
        linked.push_back(file);
      }
    }
  }
  std::vector<std::optional<Finding>> faults(linked.size());
  parallel_for(linked.size(), job.jobs,
               [&](std::size_t i) { faults[i] = check_cxx_runtime(linked[i], job); });
  for (const std::optional<Finding>& fault : faults) {
    if (fault) {
      add_load_failure(*fault, verification);
    }
  }
  verification.summary = archs.empty() ? "no device code" : "device code for " + describe(normalized(archs));
  if (const std::size_t count = others.size(); count > 0) {
    others.resize(std::min<std::size_t>(count, 3));
    verification.summary +=
        fmt::format(" in {}{}", join(others, ", "), count > 3 ? fmt::format(" and {} more", count - 3) : "");
  }
  if (products.empty()) {
    verification.findings.push_back(
        {"nothing-built", Severity::Error, "the build succeeded but made no library or program",
         "none under " + job.folder() + " is new, or was made earlier by this command and toolchain",
         "if it kept the results of another build, clean those away; otherwise see in the log what it "
         "skipped"});
  } else if (archs.empty() && job.build.has_cuda_sources && !job.project.profile.opencl) {
    verification.findings.push_back(
        {"no-device-code", Severity::Error, "the build succeeded but compiled no CUDA code",
         "there is no device code in " + join(products, ", "),
         "the build script chose a CPU-only build: look for its switch, or its test for a GPU"});
  }
  check_loading(modules, job, early, verification);
  return verification;
}

}  // namespace gpubuild
