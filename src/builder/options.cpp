#include "builder/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/lists.h"
#include "platform/log.h"

namespace gpubuild {
namespace {

// Empty unless the value is an architecture, or nothing but nvcc's options for some.
std::string respelt(std::string_view value, const Archs& archs) {
  const std::vector<std::string_view> words = split(value, " \t");
  const auto is_arch_flag = [](std::string_view word) {
    return word.starts_with("-gencode") || word.starts_with("--generate-code") || word.starts_with("-arch") ||
           word.starts_with("arch=") || word.starts_with("sm_") || word.starts_with("compute_");
  };
  if (value.starts_with('-')) {
    return std::ranges::all_of(words, is_arch_flag) ? join(gencode_flags(archs), " ") : "";
  }
  const std::optional<Archs> old = parse_archs(value);
  if (!old || old->empty()) {
    return "";
  }
  const std::string prefix(value.substr(0, value.find_first_of("0123456789")));
  Strings entries;
  for (const Arch& arch : archs) {
    entries.push_back(prefix + (value.contains(".") ? arch.dotted() : arch.code()));
  }
  return old->size() == 1 ? entries.front() : join(entries, value.contains(";") ? ";" : " ");
}

}  // namespace

BuildOptions gpu_options(const Script& top, const Script& all, const Archs& archs) {
  static const Strings switches{"GPU",       "CUDA",       "USE_GPU",     "USE_CUDA",   "WITH_GPU",
                                "WITH_CUDA", "ENABLE_GPU", "ENABLE_CUDA", "BUILD_CUDA", "BUILD_WITH_CUDA"};
  static const Strings arch_names{"ARCH",          "ARCHS",      "ARCH_BIN",          "SM", "SMS", "GENCODE",
                                  "GENCODE_FLAGS", "ARCH_FLAGS", "COMPUTE_CAPABILITY"};
  static const BuildOptions turned_on{{"0", "1"},        {"OFF", "ON"},    {"Off", "On"}, {"off", "on"},
                                      {"NO", "YES"},     {"No", "Yes"},    {"no", "yes"}, {"FALSE", "TRUE"},
                                      {"False", "True"}, {"false", "true"}};
  BuildOptions defaults;
  for (const auto& [name, value, is_default] : top.assignments()) {
    if (is_default && !archs.empty() && std::ranges::all_of(name, is_word_char)) {
      defaults.emplace(name, join(value, top.language() == Language::CMake ? ";" : " "));
    }
  }
  // Make ignores `+=` for a variable that its command line sets.
  for (const Script::Assignment& each : all.assignments()) {
    if (!each.is_default && top.language() == Language::Make) {
      defaults.erase(each.name);
    }
  }
  BuildOptions options;
  for (const auto& entry : defaults) {
    const std::string name = "_" + to_upper(entry.first);
    const auto ends_name = [&](const std::string& ending) { return name.ends_with("_" + ending); };
    // A project's own prefix may come before a switch's verb, but NO_CUDA is no such switch.
    const auto is_switch = [&](const std::string& known) {
      return known.contains("_") ? ends_name(known) : name == "_" + known;
    };
    if (std::ranges::any_of(switches, is_switch) && turned_on.contains(entry.second) &&
        all.is_tested(entry.first)) {
      options[entry.first] = turned_on.at(entry.second);
    } else if (const std::string value = respelt(entry.second, archs);
               !value.empty() && std::ranges::any_of(arch_names, ends_name) &&
               (!parse_archs(value) || all.reaches_arch_option(entry.first))) {
      options[entry.first] = value;
    }
  }
  return options;
}

BuildOptions project_options(const BuildJob& job, const Script& all) {
  const Profile& profile = job.project.profile;
  BuildOptions options = job.options;
  if (job.toolchain.os == Os::Windows) {
    options.insert(profile.windows_options.begin(), profile.windows_options.end());
  }
  options.insert(profile.options.begin(), profile.options.end());
  for (const Prerequisite& prerequisite : profile.prerequisites) {
    options.emplace(prerequisite.variable, job.environment.get(prerequisite.variable));
  }
  options.merge(gpu_options(job.project.script_of(job.build), all, job.toolchain.archs));
  for (const auto& [name, value] : options) {
    log::progress(fmt::format("Setting {}={}", name, value));
  }
  return options;
}

// nvcc adds them to any that the project names, which it cannot do for a lone PTX or cubin file, or with
// -dlto.
Variables telling_nvcc_the_archs(const BuildJob& job, const Script& all) {
  const auto makes_ptx = [](const Script::Statement& statement) {
    return statement.words[0].ends_with("_ptx") || (join(statement.words, " ") + " ").contains("-ptx ");
  };
  Variables environment = job.environment;
  if (std::ranges::none_of(all.statements(), makes_ptx) && !all.mentions_any_case("cubin") &&
      !all.mentions("dlto")) {
    Strings flags{environment.get("NVCC_APPEND_FLAGS")};
    append(flags, gencode_flags(job.toolchain.archs));
    environment.set("NVCC_APPEND_FLAGS", std::string(trim(join(flags, " "))));
  }
  return environment;
}

}  // namespace gpubuild
