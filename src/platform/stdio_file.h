#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "platform/native.h"

namespace gpubuild {

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using StdioFile = std::unique_ptr<std::FILE, FileCloser>;

// Binary, and not inherited: a child that held a new program open for writing would stop it from starting.
inline StdioFile open_file(const std::string& path, const std::string& mode) {
#ifdef _WIN32
  return StdioFile(_wfopen(native_path(path).c_str(), to_native(mode + "bN").c_str()));
#else
  return StdioFile(std::fopen(path.c_str(), (mode + "e").c_str()));
#endif
}

}  // namespace gpubuild
