#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"

namespace gpubuild {

// Colour for text reports. Meaning never rests on it. Each method also makes its text printable.
struct Style {
  bool color = false;

  // `when` is the value of --color.
  static Style choose(std::string_view when, const Variables& environment, bool terminal);

  std::string bold(std::string_view text) const { return paint("1", text); }
  std::string dim(std::string_view text) const { return paint("2", text); }
  std::string good(std::string_view text) const { return paint("32", text); }
  std::string caution(std::string_view text) const { return paint("33", text); }
  std::string bad(std::string_view text) const { return paint("1;31", text); }

 private:
  std::string paint(std::string_view code, std::string_view text) const;
};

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
