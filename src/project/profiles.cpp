#include "project/profiles.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/json.h"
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
  std::string schema_for_editors;
  f("$schema", schema_for_editors);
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
      if (!is_option_name(name) || value.contains('\0')) {
        f.fail(fmt::format("sets \"{}\", which cannot be a CMake or Make option", name));
      }
    }
  }
  for (const auto& [name, value] : profile.variables) {
    if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_word_char) ||
        value.contains('\0')) {
      f.fail(fmt::format("sets \"{}\", which cannot be an environment variable", name));
    }
  }
}

namespace {

constexpr std::size_t largest_profile = 1 << 20;

Profile parse_profile(std::string_view text, const std::string& source) {
  auto profile = Fields::read<Profile>(text, source, Fields::Unknown::Refuse);
  if (profile.name.empty()) {
    profile.name = file_name(source);
  }
  return profile;
}

// A profile in the project's own tree is a stranger's, and looking at a project must stay harmless.
void hold_to_schema(const Json& profile, const std::string& source) {
  const Json allowed =
      parse_json(embedded_file("profiles/gpubuild.schema.json"), "the schema").at("properties");
  const auto refuse = [&](const std::string& what) {
    throw Error(fmt::format(
        "{}: a project's own profile may not set {}; if you trust the file, name it with --profile", source,
        what));
  };
  for (const auto& member : profile.items()) {
    if (!allowed.contains(member.key())) {
      refuse('"' + member.key() + '"');
    }
  }
  const Json variables = profile.value("variables", Json());
  const auto names = allowed.at("/variables/propertyNames/enum"_json_pointer).get<Strings>();
  const auto values = allowed.at("/variables/additionalProperties/enum"_json_pointer).get<Strings>();
  for (const auto& variable : variables.items()) {
    if (!std::ranges::contains(names, variable.key())) {
      refuse(fmt::format("the variable {}, only {}", variable.key(), join(names, ", ")));
    }
    if (!variable.value().is_string() ||
        !std::ranges::contains(values, variable.value().get<std::string>())) {
      refuse(fmt::format("{} to anything but {}", variable.key(), join(values, ", ")));
    }
  }
}

std::optional<Profile> own_profile(const std::string& folder) {
  for (const FolderEntry& entry : list_folder(folder)) {
    if (to_lower(entry.name) != "gpubuild.json") {
      continue;
    }
    const std::string path = join_path(folder, entry.name);
    // A syntax error quotes the text, which must not be some other file's.
    if (!is_file(path) || !is_within(real_path(path), folder)) {
      throw Error(path + " is not a file inside the project");
    }
    const std::string text = read_file(path, largest_profile);
    Profile profile = parse_profile(text, path);
    hold_to_schema(parse_json(text, path), path);
    return profile;
  }
  return std::nullopt;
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
  return parse_profile(read_file(name_or_file, largest_profile), name_or_file);
}

Profile recognize_profile(const std::string& folder) {
  if (std::optional<Profile> own = own_profile(folder)) {
    return std::move(*own);
  }
  const auto present = [&](const std::string& pattern) { return !find_paths(folder, pattern).empty(); };
  for (const Profile& profile : bundled_profiles()) {
    if (!profile.recognize.empty() && std::ranges::all_of(profile.recognize, present)) {
      return profile;
    }
  }
  return {};
}

}  // namespace gpubuild
