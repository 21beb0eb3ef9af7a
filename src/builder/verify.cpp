#include "builder/verify.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "builder/device_code.h"
#include "builder/linking.h"
#include "builder/loading.h"
#include "doctor/binary.h"
#include "platform/files.h"
#include "platform/process.h"

namespace gpubuild {
namespace {

void check_runtime(const std::string& file, const BinaryFacts& facts, const Toolchain& toolchain,
                   Findings& findings) {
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
  verification.fails_to_load |= finding.severity == Severity::Error && finding.id != "libstdcxx-too-old" &&
                                finding.id != "cuda-library-not-linked";
}

void check_loading(const Strings& modules, const BuildJob& job, EarlyLoader& early,
                   Verification& verification) {
  const bool all_load = early.loads_all(modules);
  Strings& loaded = verification.modules;
  for (const std::string& file : modules) {
    const ProcessResult result = all_load ? ProcessResult() : load_module(file, job);
    if (all_load || has_loaded(result)) {
      loaded.push_back(module_name(job.path_of(file)).name);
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

Findings check_completeness(const BuildRecord::Made& made, const Strings& complaints, const Inputs& inputs,
                            const BuildJob& job) {
  // A script may try the compiler on files of its own making, and setuptools tries the linker too.
  const auto is_about_project = [&](const std::string& line) {
    const std::string_view place = before(before(line, ": error"), ": fatal error");
    const std::string name = file_name(place);
    return place.size() == line.size() || inputs.must_compile(name.substr(0, name.find_first_of(":("))) ||
           (starts_with_any(place, {"collect2", "cc1"}) && !job.build.is_python() &&
            !line.contains("option"));
  };
  if (const auto line = std::ranges::find_if(complaints, is_about_project); line != complaints.end()) {
    return {{"part-not-built", Severity::Error, "the build exited with 0, but a part of it failed", *line,
             "mend that, or turn that part off; the build script hides the failure"}};
  }
  Findings findings;
  for (const std::string& file : made.stale) {
    findings.push_back(
        {"product-is-stale", Severity::Error, "the build left this as an earlier build made it",
         "its sources, flags or toolchain have changed since",
         "run the project's clean step; or delete the file, if the build no longer makes it", file});
  }
  return findings;
}

Verification verify_products(const Strings& made, const BuildJob& job, EarlyLoader& early) {
  const Strings products = with_wheels_unpacked(made, job);
  Verification verification;
  Archs archs;
  Strings modules;
  Strings others;
  Strings linked;
  Strings for_the_driver;
  // Among lone cubin and PTX files, a program picks the one for its GPU.
  DeviceObject loose;
  std::string first_loose;
  for (const std::string& file : products) {
    const std::string bytes = read_file(job.path_of(file), largest_binary);
    const BinaryFacts facts = read_binary(bytes);
    append(archs, facts.archs());
    const bool is_alias = is_link(job.path_of(file));
    if (is_device_file(file)) {
      append(loose.archs, facts.archs());
      first_loose = first_loose.empty() ? file : first_loose;
      continue;
    }
    append(verification.findings, check_device_code(file, bytes, facts, job.toolchain));
    check_runtime(file, facts, job.toolchain, verification.findings);
    if (!is_alias && std::ranges::any_of(facts.objects, &DeviceObject::is_linked)) {
      for_the_driver.push_back(file);
    }
    const bool for_python = job.build.is_python() || bytes.contains("PyInit_");
    if (is_library(file) && for_python && job.toolchain.python) {
      modules.push_back(file);
    } else if (!is_alias) {
      if (!facts.objects.empty()) {
        others.push_back(file);
      }
      if (bytes.starts_with("\177ELF")) {
        linked.push_back(file);
      }
    }
  }
  if (!loose.archs.empty()) {
    append(verification.findings, check_device_code(first_loose, "", {.objects = {loose}}, job.toolchain));
  }
  auto driver = std::async(std::launch::async, [&] { return ask_driver_to_load(for_the_driver, job); });
  for (const Finding& fault : check_linking(linked, job)) {
    add_load_failure(fault, verification);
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
  const DriverVerdict verdict = driver.get();
  append(verification.findings, verdict.findings);
  verification.summary += verdict.loaded ? "; the driver loads it" : "";
  return verification;
}

}  // namespace gpubuild
