#include "base/path.h"

#include "base/text.h"

namespace gpubuild {
namespace {

std::string_view separators_of(std::string_view path) {
  return is_windows_path(path) ? "\\/" : "/";
}

std::string_view without_trailing_separators(std::string_view path) {
  return path.substr(0, path.find_last_not_of(separators_of(path)) + 1);
}

std::string comparable(std::string_view path) {
  const std::string_view bare = without_trailing_separators(path);
  return (is_windows_path(path) ? to_lower(replace_all(bare, "\\", "/")) : std::string(bare)) + "/";
}

}  // namespace

bool is_windows_path(std::string_view path) {
  return path.starts_with("\\\\") || (path.size() >= 2 && is_letter(path[0]) && path[1] == ':' &&
                                      (path.size() == 2 || path[2] == '\\' || path[2] == '/'));
}

bool is_absolute(std::string_view path) {
  return path.starts_with('/') || (is_windows_path(path) && path.size() > 2);
}

std::string join_path(std::string_view folder, std::string_view relative) {
  if (folder.empty() || relative.empty()) {
    return std::string(folder).append(relative);
  }
  std::string path(without_trailing_separators(folder));
  path.append("/").append(relative);
  return is_windows_path(folder) ? replace_all(path, "/", "\\") : path;
}

std::string parent_of(std::string_view path) {
  const std::size_t root = is_windows_path(path) && path[1] == ':' ? 3 : 1;
  const std::size_t cut = without_trailing_separators(path).find_last_of(separators_of(path));
  if (cut == std::string_view::npos || cut < root) {
    return std::string(is_absolute(path) ? path.substr(0, root) : "");
  }
  return std::string(path.substr(0, cut));
}

std::string file_name(std::string_view path) {
  const std::string_view bare = without_trailing_separators(path);
  return std::string(bare.substr(bare.find_last_of(separators_of(path)) + 1));
}

bool same_path(std::string_view a, std::string_view b) {
  return a.empty() == b.empty() && comparable(a) == comparable(b);
}

bool is_within(std::string_view path, std::string_view folder) {
  return !folder.empty() && comparable(path).starts_with(comparable(folder));
}

}  // namespace gpubuild
