#include "base/json.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpubuild {

Json parse_json(std::string_view text, std::string_view source) {
  constexpr int deepest = 100;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > deepest) {
      throw Error(fmt::format("{} is nested more than {} levels deep", source, deepest));
    }
    return true;
  };
  if (text.substr(0, 4).contains(std::string_view("\0", 1))) {
    throw Error(fmt::format("{} is UTF-16 or binary; save it as UTF-8", source));
  }
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is not valid JSON: {}", source, after(error.what(), "] ").substr(0, 300)));
  }
}

std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gpubuild
