#include "smoke/suite.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"

namespace gpubuild::smoke {
namespace {

constexpr std::size_t source_limit = std::size_t{4} << 20;
constexpr std::string_view harness_folder = "harness";

bool is_compiled(std::string_view path) {
  return path.ends_with(".cu") || path.ends_with(".cpp");
}

bool is_source(std::string_view path) {
  return is_compiled(path) || path.ends_with(".h") || path.ends_with(".cuh") || path.ends_with(".hpp");
}

bool is_identifier(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, is_word_char);
}

// nvcc hands file names to a shell, so only plain ones are taken.
std::string read_source(const std::string& path, const std::string& name) {
  if (!std::ranges::all_of(name, [](char c) { return is_word_char(c) || c == '.' || c == '/'; })) {
    throw Error(path + ": name the suite's files with letters, digits and underscores only");
  }
  std::string text = read_file(path, source_limit);
  if (text.contains(std::string_view("\0", 1))) {
    throw Error(path + " is not UTF-8 text; save it as UTF-8");
  }
  return std::string(without_bom(text));
}

// The folder's own sources and those one level down.
Sources read_folder(const std::string& folder, const std::string& prefix = "") {
  Sources sources;
  for (const FolderEntry& entry : list_folder(folder)) {
    const std::string path = join_path(folder, entry.name);
    if (entry.name.starts_with('.')) {
      continue;
    }
    if (is_source(entry.name)) {
      sources[prefix + entry.name] = read_source(path, prefix + entry.name);
    } else if (is_source(to_lower(entry.name))) {
      throw Error(path + ": write the extension in lower case, as nvcc expects");
    } else if (prefix.empty() && is_folder(path)) {
      sources.merge(read_folder(path, entry.name + "/"));
    }
  }
  return sources;
}

bool apply_need(Group& group, const std::vector<std::string_view>& words) {
  const auto is = [&](std::string_view need, std::size_t arguments) {
    return words.size() == arguments + 1 && words[0] == need;
  };
  if (is("cuda", 1) && Version::parse(words[1])) {
    group.oldest_cuda = *Version::parse(words[1]);
  } else if (is("library", 2) && is_identifier(words[1])) {
    group.library = words[1];
    group.library_header = words[2];
  } else if (is("native", 0)) {
    group.code = Group::Code::NativeOnly;
  } else if (is("ptx", 0)) {
    group.code = Group::Code::PtxOnly;
  } else if (is("full", 0)) {
    group.full_only = true;
  } else if (is("thrust", 0)) {
    group.uses_thrust = true;
  } else if (is("relocatable", 0)) {
    group.relocatable = true;
  } else {
    return false;
  }
  return true;
}

void read_declarations(Group& group, const std::string& file, std::string_view text) {
  int number = 0;
  for (std::string_view line : lines_of(text)) {
    ++number;
    line = trim(line);
    if (line.starts_with("// build:") && !apply_need(group, split(after(line, ":"), " \t"))) {
      throw Error(
          fmt::format("{}:{}: the needs are 'cuda VERSION', 'library NAME HEADER', 'native', 'ptx', "
                      "'full', 'thrust' and 'relocatable'",
                      file, number));
    }
    if (const std::string_view code = before(line, "//");
        code.contains(" CHECK(") || code.contains("}CHECK(")) {
      throw Error(
          fmt::format("{}:{}: CHECK must start its line, or the check would never run", file, number));
    }
    if (line.starts_with("CHECK") && trim(after(line, "CHECK")).starts_with('(')) {
      const std::string_view word = trim(before(after(line, "("), ")"));
      const std::string name = fmt::format("{}.{}", group.name, word);
      if (!is_identifier(word) || std::ranges::contains(group.checks, name)) {
        throw Error(
            fmt::format("{}:{}: a check needs a name of its own, as in CHECK(row_sums)", file, number));
      }
      group.checks.push_back(name);
    }
  }
}

}  // namespace

Sources bundled_sources(std::string_view folder) {
  const std::string prefix = fmt::format("src/smoke/kernels/{}/", folder);
  Sources sources;
  for (const EmbeddedFile& file : embedded_files_under(prefix)) {
    sources.emplace(file.path.substr(prefix.size()), file.content);
  }
  return sources;
}

Suite load_suite(const std::string& extra_folder) {
  Suite suite;
  if (!extra_folder.empty()) {
    suite.sources = read_folder(extra_folder);
    if (suite.sources.empty()) {
      throw Error(fmt::format("--suite: {} is not a readable folder with CUDA sources", extra_folder));
    }
  }
  suite.sources.merge(bundled_sources("suite"));

  std::map<std::string, Group> groups;
  for (const auto& [file, text] : suite.sources) {
    const std::string name(before(before(file, "/"), "."));
    if (is_compiled(file) && name == harness_folder) {
      suite.harness.push_back(file);
    } else if (is_compiled(file)) {
      groups[name].name = name;
      groups[name].files.push_back(file);
      read_declarations(groups[name], file, text);
    }
  }
  for (auto& [name, group] : groups) {
    if (group.checks.empty()) {
      throw Error(fmt::format("{} holds no check; start a line with CHECK(name)", group.files.front()));
    }
    suite.groups.push_back(std::move(group));
  }
  return suite;
}

void keep_matching(Suite& suite, const Strings& filters) {
  if (filters.empty()) {
    return;
  }
  Strings names;
  for (const Group& group : suite.groups) {
    names.push_back(group.name);
    append(names, group.checks);
  }
  for (const std::string& filter : filters) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return name.contains(filter); })) {
      const std::optional<std::string> meant = nearest(filter, names);
      throw Error(fmt::format("no check matches '{}'; {}", filter,
                              meant ? "did you mean '" + *meant + "'?" : "--list shows them all"));
    }
  }
  for (Group& group : suite.groups) {
    std::erase_if(group.checks, [&](const std::string& name) {
      return std::ranges::none_of(filters, [&](const std::string& filter) { return name.contains(filter); });
    });
  }
  std::erase_if(suite.groups, [](const Group& group) { return group.checks.empty(); });
}

}  // namespace gpubuild::smoke
