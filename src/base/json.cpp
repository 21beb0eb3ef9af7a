#include "base/json.h"

#include <fmt/format.h>

#include <algorithm>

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

namespace {

template <typename T>
void convert_plain(const Fields& fields, Json& json, T& value, bool fits, const char* expected) {
  if (!fields.reading()) {
    json = value;
  } else if (fits) {
    value = json.get<T>();
  } else {
    fields.fail(fmt::format("must be {}", expected));
  }
}

template <typename T>
void convert_text(const Fields& fields, Json& json, T& value, const char* expected) {
  if (!fields.reading()) {
    json = value.str().empty() ? Json() : Json(value.str());
    return;
  }
  const std::optional<T> parsed = json.is_string() ? T::parse(json.get<std::string>()) : std::nullopt;
  if (!parsed) {
    fields.fail(fmt::format("must be {}", expected));
  }
  value = *parsed;
}

}  // namespace

void Fields::fail(const std::string& problem) const {
  throw Error(
      fmt::format("{}: {} {}", *source_, path_.empty() ? "the document" : "\"" + path_ + "\"", problem));
}

Fields Fields::child(Json& json, const std::string& key) const {
  return {json, source_, unknown_, path_.empty() ? key : path_ + "." + key};
}

Json* Fields::find(const std::string& key) {
  if (!reading()) {
    return &json_[key];
  }
  const auto member = json_.find(key);
  return member == json_.end() || member->is_null() ? nullptr : &*member;
}

Json& Fields::element(std::size_t index) {
  return json_[index];
}

void Fields::begin_object() {
  if (!reading()) {
    json_ = Json::object();
  } else if (!json_.is_object()) {
    fail("must be an object");
  }
}

void Fields::end_object() const {
  for (const std::string& key : unknown_ == Unknown::Refuse ? keys() : Strings()) {
    if (!std::ranges::contains(known_, key)) {
      const std::optional<std::string> meant = nearest(key, known_);
      fail(fmt::format("has the unknown key \"{}\"; {}", key,
                       meant ? "did you mean \"" + *meant + "\"?" : "the keys are " + join(known_, ", ")));
    }
  }
}

std::size_t Fields::begin_list(std::size_t size) {
  if (!reading()) {
    json_ = Json::array();
    return size;
  }
  if (!json_.is_array()) {
    fail("must be a list");
  }
  return json_.size();
}

Strings Fields::keys() const {
  Strings names;
  for (const auto& member : json_.items()) {
    names.push_back(member.key());
  }
  return names;
}

void Fields::convert(bool& value) {
  convert_plain(*this, json_, value, json_.is_boolean(), "true or false");
}

void Fields::convert(int& value) {
  convert_plain(*this, json_, value, json_.is_number_unsigned() && json_ <= 1000000000, "a whole number");
}

void Fields::convert(std::uint64_t& value) {
  convert_plain(*this, json_, value, json_.is_number_unsigned(), "a whole number");
}

void Fields::convert(std::string& value) {
  convert_plain(*this, json_, value, json_.is_string(), "text");
}
void Fields::convert(Version& value) {
  convert_text(*this, json_, value, "a version such as \"12.4\"");
}

void Fields::convert(VersionRange& value) {
  convert_text(*this, json_, value, "a version range such as \">=11.1, <13\"");
}

void Fields::convert(Arch& value) {
  convert_text(*this, json_, value, "an architecture such as \"8.6\"");
}

}  // namespace gpubuild
