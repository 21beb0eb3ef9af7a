#pragma once

#include <string>
#include <string_view>

// Changing files. Every function throws Error naming the path and the cause.
namespace gpubuild {

// Writes aside and renames, so the file is whole at every moment. An existing file keeps its permissions,
// a link keeps pointing at it, and missing folders are made. A device or pipe is written to directly.
void write_file(const std::string& path, std::string_view content);
void append_file(const std::string& path, std::string_view content);
// Makes a missing file, which only this user can read.
void append_private_file(const std::string& path, std::string_view content);
void make_folders(const std::string& path);
// The same, and only this user can enter the last.
void make_private_folder(const std::string& path);
// Replaces, in one step, a link that points elsewhere.
void make_link(const std::string& link, const std::string& target);
void make_executable(const std::string& path);
void rename_path(const std::string& from, const std::string& to);
// Removes a file, a link or a whole folder; a missing one is fine.
void remove_path(const std::string& path);

// A new folder that only this user can enter, removed with its contents at the end of the scope.
class TempFolder {
 public:
  TempFolder();  // in the system's folder for temporary files
  explicit TempFolder(const std::string& parent);
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace gpubuild
