#include "detect/studio_records.h"

#include "base/error.h"
#include "base/json.h"
#include "base/path.h"

namespace gpubuild {
namespace {

std::string text_at(const Json& object, const char* key) {
  const auto member = object.find(key);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

bool holds(const Json& object, const char* key, bool value) {
  const auto member = object.find(key);
  return member != object.end() && *member == value;
}

// Names and descriptions are localized, so only ids and numbers are read.
VisualStudio read_record(const Json& record) {
  const std::string product =
      record.contains("product") ? text_at(record["product"], "id") : text_at(record, "productId");
  const std::string channel = text_at(record, "channelId");
  const bool awaits_reboot = holds(record, "isRebootRequired", true);
  return {.version = Version::leading(text_at(record, "installationVersion")),
          .edition = product.substr(product.rfind('.') + 1),
          .root = text_at(record, "installationPath"),
          .preview = holds(record, "isPrerelease", true) || channel.ends_with("Preview") ||
                     channel.ends_with("Insiders"),
          .incomplete = holds(record, "isComplete", false) && !awaits_reboot,
          .awaits_reboot = awaits_reboot};
}

}  // namespace

std::vector<VisualStudio> parse_studio_records(std::string_view text, std::string_view source) {
  Json records = parse_json(text, source);
  if (!records.is_array()) {
    records = Json::array({std::move(records)});
  }
  std::vector<VisualStudio> studios;
  for (const Json& record : records) {
    if (!record.is_object()) {
      throw Error(std::string(source) + " does not describe Visual Studio");
    }
    if (VisualStudio studio = read_record(record); is_absolute(studio.root)) {
      studios.push_back(std::move(studio));
    }
  }
  return studios;
}

}  // namespace gpubuild
