#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "project/needs.h"

// How a project builds, found by reading it. `files` is what project_files gives.
namespace gpubuild {

// The builds that together compile the project's CUDA code, shallowest first.
std::vector<ProjectBuild> find_builds(const std::string& folder, const Strings& files);

// The Python files that compile an extension when they are imported or called.
Strings files_compiling_on_import(const std::string& folder, const Strings& files);

// A Python, CMake or Make script without its comments; its lines keep their numbers. Empty if unreadable.
std::string read_script(const std::string& path);

bool has_word(std::string_view text, std::string_view word);

}  // namespace gpubuild
