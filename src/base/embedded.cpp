#include "base/embedded.h"

#include <string>

#include "base/error.h"

namespace gpubuild {

std::vector<EmbeddedFile> embedded_files_under(std::string_view prefix) {
  std::vector<EmbeddedFile> files;
  for (const EmbeddedFile& file : all_embedded_files()) {
    if (file.path.starts_with(prefix)) {
      files.push_back(file);
    }
  }
  return files;
}

std::string_view embedded_file(std::string_view path) {
  for (const EmbeddedFile& file : all_embedded_files()) {
    if (file.path == path) {
      return file.content;
    }
  }
  throw Error("this executable was built without " + std::string(path));
}

std::string_view release_version() {
  return GPUBUILD_VERSION;
}

}  // namespace gpubuild
