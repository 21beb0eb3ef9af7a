#pragma once

#include <map>
#include <string>

#include "builder/job.h"

// Where the results of a build may be.
namespace gpubuild {

// Libraries, programs and wheels, each with its stamp. A path is relative to the project, unless the file is
// installed.
using BinaryStamps = std::map<std::string, std::string>;

BinaryStamps binaries_in_project(const BuildJob& job, bool builds_apart);
// Those that a command such as `pip install .` put into the chosen Python, from local files.
BinaryStamps installed_binaries(const BuildJob& job);
// With each wheel replaced by the libraries and programs in it, which are unpacked into the job's scratch
// folder. Throws Error if one cannot be.
Strings with_wheels_unpacked(const Strings& products, const BuildJob& job);

}  // namespace gpubuild
