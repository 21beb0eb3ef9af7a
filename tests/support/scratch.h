#pragma once

#include <string>
#include <string_view>

#include "base/path.h"
#include "platform/writing.h"

namespace gpubuild {

// A temporary folder for one test.
class Scratch {
 public:
  const std::string& path() const { return folder_.path(); }
  std::string at(std::string_view relative) const { return join_path(path(), relative); }

  // Returns the file's full path.
  std::string write(std::string_view relative, std::string_view content) const {
    write_file(at(relative), content);
    return at(relative);
  }

  std::string script(std::string_view relative, const std::string& body) const {
    make_executable(write(relative, "#!/bin/sh\n" + body + "\n"));
    return at(relative);
  }

 private:
  TempFolder folder_;
};

}  // namespace gpubuild
