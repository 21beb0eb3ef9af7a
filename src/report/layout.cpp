#include "report/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "platform/console.h"

namespace gpubuild {

Style Style::choose(std::string_view when, const Variables& environment, bool terminal) {
  if (when != "auto") {
    return {when == "always"};
  }
  const std::string force = environment.get("CLICOLOR_FORCE");
  const bool forced = !force.empty() && force != "0";
  return {environment.get("NO_COLOR").empty() && (forced || (terminal && environment.get("TERM") != "dumb"))};
}

std::string Style::paint(std::string_view code, std::string_view text) const {
  return color ? fmt::format("\x1b[{}m{}\x1b[0m", code, printable(text)) : printable(text);
}

void Rows::add(std::string label, std::string value, std::string remark) {
  rows_.push_back({std::move(label), std::move(value), std::move(remark)});
}

std::string Rows::text(const Style& style) const {
  constexpr std::size_t widest_aligned = 28;
  std::size_t label_width = 0;
  std::size_t value_width = 0;
  for (const Row& row : rows_) {
    label_width = std::max(label_width, row.label.size());
    if (!row.remark.empty() && row.value.size() <= widest_aligned) {
      value_width = std::max(value_width, row.value.size());
    }
  }
  std::string text;
  std::string_view previous;
  for (const Row& row : rows_) {
    text += style.bold(fmt::format("{:<{}}", row.label == previous ? "" : row.label, label_width + 2));
    text += row.remark.empty()
                ? printable(row.value)
                : printable(fmt::format("{:<{}}  ", row.value, value_width)) + style.dim(row.remark);
    text += "\n";
    previous = row.label;
  }
  return text;
}

}  // namespace gpubuild
