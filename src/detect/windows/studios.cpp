#include <fmt/format.h>

#include "base/error.h"
#include "base/json.h"
#include "base/lists.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "detect/windows/msvc_paths.h"
#include "model/windows_facts.h"
#include "platform/files.h"
#include "platform/log.h"
#include "platform/windows_only.h"

namespace gpubuild {
namespace {

std::string text_at(const Json& object, const char* key) {
  const auto member = object.find(key);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

bool holds(const Json& object, const char* key, bool value) {
  const auto member = object.find(key);
  return member != object.end() && *member == value;
}

// Names and descriptions are localized, so only ids and numbers are read.
VisualStudio read_record(const Json& record) {
  const std::string product =
      record.contains("product") ? text_at(record["product"], "id") : text_at(record, "productId");
  const std::string channel = text_at(record, "channelId");
  const bool awaits_reboot = holds(record, "isRebootRequired", true);
  return {.version = Version::leading(text_at(record, "installationVersion")),
          .edition = product.substr(product.rfind('.') + 1),
          .root = text_at(record, "installationPath"),
          .preview = holds(record, "isPrerelease", true) || channel.ends_with("Preview") ||
                     channel.ends_with("Insiders"),
          .incomplete = holds(record, "isComplete", false) && !awaits_reboot,
          .awaits_reboot = awaits_reboot};
}

// For an installation that no record describes: its folder is named for its year or version, or else its
// newest toolset tells.
Version version_from_files(const std::string& root) {
  const std::string folder = file_name(parent_of(root));
  for (const StudioRelease& release : windows_facts().studios) {
    if (folder == std::to_string(release.year)) {
      return {release.major};
    }
  }
  if (const std::optional<int> major = parse_int(folder); major && *major >= 18 && *major < 100) {
    return {*major};
  }
  Version newest = Version::leading(after(file_name(root), "Microsoft Visual Studio "));
  for (const FolderEntry& entry : list_folder(join_path(root, "VC/Tools/MSVC"))) {
    if (const StudioRelease* release = windows_facts().studio_of_toolset(Version::leading(entry.name))) {
      newest = std::max(newest, Version{release->major});
    }
  }
  return newest;
}

std::vector<Version> cuda_integrations(const VisualStudio& studio, const Search& search) {
  Strings files = find_paths(studio.root, "MSBuild/Microsoft/VC/v*/BuildCustomizations/CUDA *.props");
  append(files, find_paths(studio.root, "Common7/IDE/VC/VCTargets/BuildCustomizations/CUDA *.props"));
  if (studio.version < Version{15}) {
    const std::string own = studio.version.part(0) == 10 ? "" : fmt::format("V{}0/", studio.version.part(0));
    append(files,
           search.in_program_files("MSBuild/Microsoft.Cpp/v4.0/" + own + "BuildCustomizations/CUDA *.props"));
  }
  std::vector<Version> releases;
  for (const std::string& file : files) {
    if (const Version release = Version::leading(after(file_name(file), " ")); !release.empty()) {
      add_once(releases, release);
    }
  }
  return releases;
}

class StudioFinder {
 public:
  explicit StudioFinder(const Search& search) : search_(search) {
    Strings caches = registry_values(R"(SOFTWARE\Microsoft\VisualStudio\Setup)", "CachePath");
    caches.push_back(join_path(search.environment().get("ProgramData"), "Microsoft/VisualStudio/Packages"));
    for (const std::string& cache : caches) {
      if (is_absolute(cache)) {
        record_folders_.push_back(join_path(cache, "_Instances"));
        append(records_, find_paths(record_folders_.back(), "*/state.json"));
      }
    }
  }

  void ask_vswhere() {
    Strings programs = search_.in_program_files("Microsoft Visual Studio/Installer/vswhere.exe");
    const std::string vswhere = programs.empty() ? search_.locate("vswhere") : programs.back();
    if (vswhere.empty()) {
      return;
    }
    // It reports the installer's records, so its answer holds until they change.
    const auto inputs = [&](std::string_view /*output*/) {
      Strings files = record_folders_;
      files.push_back(parent_of(vswhere));
      for (const std::string& record : records_) {
        append(files, {record, parent_of(record)});
      }
      return files;
    };
    const ProbeResult answer =
        search_.probe(vswhere, {"-all", "-prerelease", "-products", "*", "-format", "json", "-utf8"}, inputs);
    for (VisualStudio& studio : parsed(answer.output, "vswhere's output")) {
      add(std::move(studio), "vswhere");
    }
  }

  void read_records() {
    for (const std::string& record : records_) {
      // A record lists thousands of packages, so only those that vswhere did not report are parsed.
      const std::string text = try_read(record).value_or("");
      const auto is_described = [&](const VisualStudio& studio) {
        return text.contains('"' + replace_all(studio.root, "\\", "\\\\") + '"');
      };
      if (std::ranges::any_of(found_, is_described)) {
        continue;
      }
      for (VisualStudio& studio : parsed(text, record)) {
        studio.awaits_reboot = is_file(join_path(parent_of(record), "reboot.sem"));
        add(std::move(studio), "installer's record");
      }
    }
  }

  void add_old_releases() {
    for (const StudioRelease& release : windows_facts().studios) {
      const Version version{release.major, 0};
      const auto add_existing = [&](const std::string& root, const std::string& origin) {
        // Uninstalling leaves the keys and variables behind, and other products set them too.
        if (release.major < 15 && is_absolute(root) && is_folder(join_path(root, "VC/bin"))) {
          add({.version = version, .root = root}, origin);
        }
      };
      for (const std::string& vc :
           registry_values(R"(SOFTWARE\Microsoft\VisualStudio\SxS\VC7)", version.str())) {
        add_existing(parent_of(vc), "registry");
      }
      for (const std::string& root :
           registry_values(R"(SOFTWARE\Microsoft\VisualStudio\SxS\VS7)", version.str())) {
        add_existing(root, "registry");
      }
      const std::string variable = fmt::format("VS{}0COMNTOOLS", release.major);
      add_existing(parent_of(parent_of(unquoted(search_.environment(), variable))), variable);
    }
  }

  void add_folder(const std::string& root, const std::string& origin) {
    if (is_absolute(root) &&
        (is_folder(join_path(root, "VC/Tools/MSVC")) || is_folder(join_path(root, "VC/bin")))) {
      const std::string name = file_name(root);
      const bool preview = name == "Preview" || name == "Insiders";
      const bool is_edition =
          std::ranges::contains(Strings{"BuildTools", "Community", "Enterprise", "Professional"}, name);
      add({.edition = is_edition ? name : "", .root = root, .preview = preview}, origin);
    }
  }

  std::vector<VisualStudio> examined() {
    for (VisualStudio& studio : found_) {
      studio.version = studio.version.empty() ? version_from_files(studio.root) : studio.version;
      studio.cuda_integrations = cuda_integrations(studio, search_);
      studio.problem = is_folder(studio.root) ? "" : "its folder is gone";
    }
    std::ranges::stable_sort(found_, std::greater(), &VisualStudio::version);
    return std::move(found_);
  }

 private:
  static std::vector<VisualStudio> parsed(std::string_view text, std::string_view source) {
    try {
      return parse_studio_records(text, source);
    } catch (const Error& error) {
      log::detail(error.what());
      return {};
    }
  }

  void add(VisualStudio studio, const std::string& origin) {
    studio.root = real_path(absolute_path(studio.root));
    const auto known = std::ranges::find_if(
        found_, [&](const VisualStudio& other) { return same_path(other.root, studio.root); });
    if (known == found_.end()) {
      studio.origins = {origin};
      found_.push_back(std::move(studio));
    }
  }

  const Search& search_;
  Strings record_folders_;
  Strings records_;
  std::vector<VisualStudio> found_;
};

}  // namespace

std::vector<VisualStudio> parse_studio_records(std::string_view text, std::string_view source) {
  Json records = parse_json(text, source);
  if (!records.is_array()) {
    records = Json::array({std::move(records)});
  }
  std::vector<VisualStudio> studios;
  for (const Json& record : records) {
    if (!record.is_object()) {
      throw Error(std::string(source) + " does not describe Visual Studio");
    }
    if (VisualStudio studio = read_record(record); is_absolute(studio.root)) {
      studios.push_back(std::move(studio));
    }
  }
  return studios;
}

// Finds every Visual Studio. toolsets.cpp reads the compilers in each.

std::vector<VisualStudio> detect_studios(const std::string& hint, const Search& search) {
  StudioFinder finder(search);
  finder.ask_vswhere();
  finder.read_records();
  finder.add_old_releases();
  for (const char* pattern : {"Microsoft Visual Studio/*/*", "Microsoft Visual Studio *.0"}) {
    for (const std::string& root : search.in_program_files(pattern)) {
      finder.add_folder(root, "standard location");
    }
  }
  finder.add_folder(search.environment().get("VSINSTALLDIR"), "VSINSTALLDIR");
  for (const Lead& cl : named_compilers(hint, search)) {
    finder.add_folder(parent_of(vc_folder_of(cl.path)), cl.origin);
  }
  return finder.examined();
}

}  // namespace gpubuild
