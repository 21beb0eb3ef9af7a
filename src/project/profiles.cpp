#include "project/profiles.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/json_fields.h"
#include "base/path.h"
#include "platform/files.h"

namespace gpubuild {

static void fields(Fields& f, Prerequisite& prerequisite) {
  f("name", prerequisite.name);
  f("variable", prerequisite.variable);
  f("holds", prerequisite.holds);
  if (prerequisite.name.empty() || !is_option_name(prerequisite.variable) || prerequisite.holds.empty()) {
    f.fail(R"(needs a "name", a "variable" and the path that its folder "holds")");
  }
}

static void fields(Fields& f, Profile& profile) {
  f("name", profile.name);
  f("recognize", profile.recognize);
  f("cuda", profile.cuda);
  f("torch", profile.torch);
  f("python", profile.python);
  f("gcc", profile.gcc);
  f("clang", profile.clang);
  f("msvc", profile.msvc);
  f("archs", profile.archs);
  f("variables", profile.variables);
  f("rules", profile.rules);
  f("skip_rules", profile.skip_rules);
  f("options", profile.options);
  f("windows_options", profile.windows_options);
  f("prerequisites", profile.prerequisites);
  f("opencl", profile.opencl);
  for (const BuildOptions* options : {&profile.options, &profile.windows_options}) {
    for (const auto& [name, value] : *options) {
      if (!is_option_name(name) || value.find('\0') != std::string::npos) {
        f.fail(fmt::format("sets \"{}\", which cannot be a CMake or Make option", name));
      }
    }
  }
  for (const auto& [name, value] : profile.variables) {
    if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_word_char) ||
        value.find('\0') != std::string::npos) {
      f.fail(fmt::format("sets \"{}\", which cannot be an environment variable", name));
    }
  }
}

namespace {

Profile parse_profile(std::string_view text, const std::string& source) {
  auto profile = Fields::read<Profile>(text, source, Fields::Unknown::Refuse);
  if (profile.name.empty()) {
    profile.name = file_name(source);
  }
  return profile;
}

std::vector<Profile> bundled_profiles() {
  std::vector<Profile> profiles;
  for (const EmbeddedFile& file : embedded_files_under("profiles/projects/")) {
    profiles.push_back(parse_profile(file.content, std::string(file.path)));
  }
  return profiles;
}

}  // namespace

bool is_option_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_word_char);
}

Profile load_profile(const std::string& name_or_file) {
  Strings names;
  for (const Profile& profile : bundled_profiles()) {
    if (profile.name == name_or_file) {
      return profile;
    }
    names.push_back(profile.name);
  }
  if (kind_of(name_or_file) == FileKind::Missing) {
    throw Error(fmt::format("--profile {} is neither a file nor one of {}", name_or_file, join(names, ", ")));
  }
  return parse_profile(read_file(name_or_file, 1 << 20), name_or_file);
}

Profile recognize_profile(const std::string& folder) {
  const auto present = [&](const std::string& pattern) { return !find_paths(folder, pattern).empty(); };
  for (const Profile& profile : bundled_profiles()) {
    if (!profile.recognize.empty() && std::ranges::all_of(profile.recognize, present)) {
      return profile;
    }
  }
  return {};
}

}  // namespace gpubuild
