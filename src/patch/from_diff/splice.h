#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "patch/from_diff/parse.h"

namespace gpubuild {

struct Spliced {
  std::optional<std::string> content;  // none if the hunks were refused, or are in the file already
  std::vector<int> lines;              // where each hunk first changes the old content
  Findings findings;
};

// One file with its hunks applied. Every other byte stays, and new lines end as the file's do. Pure.
Spliced splice_hunks(const std::string& path, std::string_view content, const std::vector<Hunk>& hunks);

}  // namespace gpubuild
