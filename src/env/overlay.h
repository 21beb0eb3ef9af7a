#pragma once

#include <string>

#include "model/toolchain.h"

// Build tools expect a toolkit laid out as NVIDIA's installer does it, under a path that is safe in a shell.
// Where the real one is not, gpubuild makes a folder of links that is, and the settings point there.
namespace gpubuild {

// The paths by which build tools reach the toolchain: links where those are needed, else the real ones.
struct Overlay {
  std::string home;  // holds every folder of links, of any toolchain
  std::string root;
  std::string nvcc;
  std::string include_dir;
  std::string library_dir;
  std::string host_cxx;  // nvcc's
  std::string cxx;
  std::string cc;
  bool cxx_by_name = false;  // PATH leads to it
  Strings program_folders;   // to put first on PATH
  std::string nvcc_script;   // its text, where nvcc is a wrapper
};

// The real paths. Pure.
Overlay without_links(const Toolchain& toolchain);
// Makes or mends the links, in the cache folder or, if that will not do, among the temporary files.
Overlay prepare_overlay(const Toolchain& toolchain, const std::string& cache_folder);

}  // namespace gpubuild
