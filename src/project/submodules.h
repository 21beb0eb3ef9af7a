#pragma once

#include <string>
#include <vector>

// Git's submodules, from its files. Git itself is not run.
namespace gpubuild {

struct Submodule {
  std::string path;      // relative to the project
  std::string checkout;  // the folder of the repository that lists it; empty if git did not make that tree
  std::string listed_as;
  std::string address;
};

// Nested ones included.
std::vector<Submodule> empty_submodules(const std::string& project);

}  // namespace gpubuild
