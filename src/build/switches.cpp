#include "build/switches.h"

#include <algorithm>

namespace gpubuild {
namespace {

// Each setting's first value.
BuildOptions defaults_of(std::string_view script, BuildSystem system) {
  BuildOptions defaults;
  const std::string joined = replace_all(script, "\\\n", " ");
  for (const std::string_view line : lines_of(joined)) {
    if (system == BuildSystem::Make) {
      const std::vector<std::string_view> name = split(before(line, "="), " \t?:");
      if (line.contains("=") && !line.starts_with('\t') && name.size() == 1 &&
          std::ranges::all_of(name[0], is_word_char)) {
        defaults.emplace(name[0], trim(after(line, "=")));
      }
    } else if (const std::vector<std::string_view> words = split(line, " \t()\""); words.size() > 2) {
      const std::string command = to_lower(words[0]);
      if (command == "set" || command == "option") {
        defaults.emplace(words[1], command == "set" ? words[2] : words.back());
      }
    }
  }
  return defaults;
}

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
  if (!old || old->empty() || old->front().sm < 10) {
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

BuildOptions gpu_options(std::string_view script, BuildSystem system, const Archs& archs) {
  static const Strings switches{"GPU",       "CUDA",       "USE_GPU",     "USE_CUDA",   "WITH_GPU",
                                "WITH_CUDA", "ENABLE_GPU", "ENABLE_CUDA", "BUILD_CUDA", "BUILD_WITH_CUDA"};
  static const Strings arch_names{"ARCH",          "ARCHS",      "ARCH_BIN",          "SM", "SMS", "GENCODE",
                                  "GENCODE_FLAGS", "ARCH_FLAGS", "COMPUTE_CAPABILITY"};
  static const BuildOptions turned_on{{"0", "1"},    {"OFF", "ON"},     {"off", "on"},
                                      {"no", "yes"}, {"false", "true"}, {"FALSE", "TRUE"}};
  BuildOptions options;
  for (const auto& entry : archs.empty() ? BuildOptions() : defaults_of(script, system)) {
    const std::string name = "_" + to_upper(entry.first);
    const auto ends_name = [&](const std::string& ending) { return name.ends_with("_" + ending); };
    // A project's own prefix may come before a switch's verb, but NO_CUDA is no such switch.
    const auto is_switch = [&](const std::string& known) {
      return known.contains("_") ? ends_name(known) : name == "_" + known;
    };
    if (std::ranges::any_of(switches, is_switch) && turned_on.contains(entry.second)) {
      options[entry.first] = turned_on.at(entry.second);
    } else if (const std::string value = respelt(entry.second, archs);
               !value.empty() && std::ranges::any_of(arch_names, ends_name)) {
      options[entry.first] = value;
    }
  }
  return options;
}

}  // namespace gpubuild
