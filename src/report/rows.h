#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/style.h"

namespace gpubuild {

// Aligned lines of a label, a value and a quieter remark. A label is shown once for a run of rows.
class Rows {
 public:
  void add(std::string label, std::string value, std::string remark = "");
  std::string text(const Style& style) const;

 private:
  struct Row {
    std::string label;
    std::string value;
    std::string remark;
  };
  std::vector<Row> rows_;
};

}  // namespace gpubuild
