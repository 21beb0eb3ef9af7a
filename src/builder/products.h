#pragma once

#include <map>
#include <string>

#include "builder/job.h"

// Where the results of a build may be.
namespace gpubuild {

// Libraries, programs, wheels and objects, each with its stamp. A path is relative to the project, unless the
// file lies outside it.
using BinaryStamps = std::map<std::string, std::string>;

bool is_object_file(std::string_view path);
// Device code that a program loads as it runs.
bool is_device_file(std::string_view path);
// One of those, a library or a program; no link.
bool is_compilers_output(const std::string& path);

// Also those directly in the `neighbours`, as in ../bin.
BinaryStamps binaries_in_project(const BuildJob& job, bool builds_apart, const Strings& neighbours);
// Those that a command such as `pip install .` put into the chosen Python, from local files.
BinaryStamps installed_binaries(const BuildJob& job);
// With each wheel replaced by the libraries and programs in it, which are unpacked into the job's scratch
// folder. Throws Error if one cannot be.
Strings with_wheels_unpacked(const Strings& products, const BuildJob& job);

}  // namespace gpubuild
