#include "report/style.h"

#include <fmt/format.h>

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

}  // namespace gpubuild
