#include "patch/journal_store.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "platform/durable_writes.h"
#include "platform/files.h"
#include "platform/writing.h"
#include "project/folder.h"

namespace gpubuild::patch {
namespace {

// A key that an older release can do without needs no new format.
constexpr int format_version = 1;

// JSON holds only UTF-8, and a file's name or attribute may be any bytes.
std::string escaped_bytes(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte >= 128 || c == '%' ? fmt::format("%{:03}", byte) : std::string(1, c);
  }
  return text;
}

std::string unescaped_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::optional<int> byte = text[at] == '%' ? parse_int(text.substr(at + 1, 3)) : std::nullopt;
    bytes += byte ? static_cast<char>(*byte) : text[at];
    at += byte ? 3 : 0;
  }
  return bytes;
}

}  // namespace

Content read_content(const std::string& path) {
  return kind_of(path) == FileKind::Missing ? Content() : read_file(path, 2 * default_read_limit);
}

std::string blob_name(const Content& content) {
  return content ? hash_of(*content) : "";
}

std::string blob_path(const std::string& project, const std::string& name) {
  return state_path(project, "blobs/" + name);
}

Content load_blob(const std::string& project, const std::string& name) {
  if (name.empty()) {
    return std::nullopt;
  }
  Content content =
      std::ranges::all_of(name, is_word_char) ? read_content(blob_path(project, name)) : Content();
  if (blob_name(content) != name) {
    throw Error(fmt::format("the journal in {} is damaged: its copy {} is missing or altered",
                            join_path(project, ".gpubuild"), name));
  }
  return content;
}

void remove_blobs_but(const std::set<std::string>& kept, const std::string& folder) {
  for (const FolderEntry& blob : list_folder(folder)) {
    if (!kept.contains(blob.name)) {
      remove_path(join_path(folder, blob.name));
    }
  }
}

std::string permissions_blob(const Permissions& permissions) {
  Json json = {{"owner", permissions.owner},
               {"group", permissions.group},
               {"mode", permissions.mode},
               {"attributes", Json::object()}};
  for (const auto& [name, value] : permissions.attributes) {
    json["attributes"][escaped_bytes(name)] = escaped_bytes(value);
  }
  return json_text(json);
}

std::optional<Permissions> load_permissions(const std::string& project, const std::string& name) {
  const Content text = load_blob(project, name);
  if (!text) {
    return std::nullopt;
  }
  const Json json = parse_json(*text, blob_path(project, name));
  try {
    Permissions permissions{json.at("owner"), json.at("group"), json.at("mode")};
    for (const auto& item : json.at("attributes").items()) {
      permissions.attributes[unescaped_bytes(item.key())] = unescaped_bytes(item.value().get<std::string>());
    }
    return without_privileges(permissions);  // the journal may be a stranger's
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}", blob_path(project, name), error.what()));
  }
}

bool has_record(const std::string& project) {
  return is_file(join_path(project, ".gpubuild/journal.json"));
}

Record load_record(const std::string& project) {
  const std::string path = state_path(project, "journal.json");
  if (!is_file(path)) {
    return {};
  }
  const auto read_run = [](const Json& files) {
    Run run;
    for (const Json& file : files) {
      run.push_back({unescaped_bytes(file.at("path").get<std::string>()), file.at("before"), file.at("after"),
                     file.value("permissions", "")});
    }
    return run;
  };
  const Json json = parse_json(read_file(path), path);
  try {
    if (json.at("version") != format_version) {
      throw Error(
          fmt::format("{} has format {}, and this gpubuild reads format {}; use the release that wrote it",
                      path, json.at("version").dump(), format_version));
    }
    Record record{.pending = read_run(json.at("pending"))};
    for (const Json& run : json.at("runs")) {
      record.runs.push_back(read_run(run));
    }
    return record;
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}", path, error.what()));
  }
}

void save_record(const std::string& project, const Record& record) {
  std::set<std::string> blobs;
  const auto run_json = [&](const Run& run) {
    Json files = Json::array();
    for (const Entry& entry : run) {
      files.push_back(
          {{"path", escaped_bytes(entry.path)}, {"before", entry.before}, {"after", entry.after}});
      if (!entry.permissions.empty()) {
        files.back()["permissions"] = entry.permissions;
      }
      blobs.insert({entry.before, entry.after, entry.permissions});
    }
    return files;
  };
  Json json = {{"version", format_version}, {"pending", run_json(record.pending)}, {"runs", Json::array()}};
  for (const Run& run : record.runs) {
    json["runs"].push_back(run_json(run));
  }
  const std::string path = state_path(project, "journal.json");
  DurableWrites writes;
  blobs.empty() ? writes.remove(path) : writes.write(path, json_text(json));
  writes.commit();
  remove_blobs_but(blobs, state_path(project, "blobs"));
}

}  // namespace gpubuild::patch
