#pragma once

#include <string>
#include <string_view>

// Paths are UTF-8 strings, and these functions never touch a disk. A path that starts with a drive or with
// two backslashes is a Windows path, so a saved Windows machine can be judged on Linux.
namespace gpubuild {

bool is_windows_path(std::string_view path);
bool is_absolute(std::string_view path);

// `relative` is written with '/', which becomes '\' under a Windows path.
std::string join_path(std::string_view folder, std::string_view relative);
// The parent of a root is that root; the parent of a bare name is empty.
std::string parent_of(std::string_view path);
std::string file_name(std::string_view path);

// The same spelling, but for a trailing separator and, on Windows, letter case and the kind of slash.
bool same_path(std::string_view a, std::string_view b);
// Whether the path is the folder or lies below it.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace gpubuild
