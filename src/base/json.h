#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/arch.h"
#include "base/error.h"
#include "base/text.h"
#include "base/version.h"

// json.hpp is slow to compile: include this only in the few files that read or write a format.
namespace gpubuild {

using Json = nlohmann::ordered_json;

// Throws Error naming `source` and the place of the mistake. A UTF-8 BOM is skipped.
Json parse_json(std::string_view text, std::string_view source);
// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value);

// A struct's JSON form, written once for both directions:
//
//   void fields(Fields& f, Tool& tool) { f("name", tool.name); f("version", tool.version); }
//
// `fields` lives in namespace gpubuild. An enum needs `name_of(value)` and `all_values(Enum)`.

class Fields {
 public:
  enum class Unknown { Ignore, Refuse };

  template <typename T>
  static Json write(T value) {
    Json json;
    Fields(json, nullptr, Unknown::Ignore, "").convert(value);
    return json;
  }

  // Throws Error naming `source` and the key at fault. Missing and null keys keep their defaults.
  template <typename T>
  static T read(std::string_view text, const std::string& source, Unknown unknown) {
    Json json = parse_json(text, source);
    T value{};
    Fields(json, &source, unknown, "").convert(value);
    return value;
  }

  template <typename T>
  void operator()(const char* key, T& value) {
    known_.emplace_back(key);
    if (Json* member = find(key)) {
      child(*member, key).convert(value);
    }
  }

  bool reading() const { return source_ != nullptr; }
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  Fields(Json& json, const std::string* source, Unknown unknown, std::string path)
      : json_(json), source_(source), unknown_(unknown), path_(std::move(path)) {}

  Fields child(Json& json, const std::string& key) const;
  Json* find(const std::string& key);
  Json& element(std::size_t index);
  void begin_object();
  void end_object() const;
  std::size_t begin_list(std::size_t size);
  Strings keys() const;

  void convert(bool& value);
  void convert(int& value);
  void convert(std::uint64_t& value);
  void convert(std::string& value);
  void convert(Version& value);
  void convert(VersionRange& value);
  void convert(Arch& value);

  template <typename T>
  void convert(std::optional<T>& value) {
    if (reading() || value) {
      convert(reading() ? value.emplace() : *value);
    }
  }

  template <typename T>
  void convert(std::vector<T>& list) {
    list.resize(begin_list(list.size()));
    for (std::size_t i = 0; i < list.size(); ++i) {
      child(element(i), std::to_string(i)).convert(list[i]);
    }
  }

  template <typename T>
  void convert(std::map<std::string, T>& map) {
    begin_object();
    for (const std::string& key : keys()) {
      map.try_emplace(key);
    }
    for (auto& [key, value] : map) {
      (*this)(key.c_str(), value);
    }
  }

  template <typename T>
  void convert(T& value) {
    if constexpr (std::is_enum_v<T>) {
      std::string name(name_of(value));
      convert(name);
      Strings names;
      for (T candidate : all_values(value)) {
        if (names.emplace_back(name_of(candidate)) == name) {
          value = candidate;
          return;
        }
      }
      fail("must be one of " + join(names, ", "));
    } else {
      begin_object();
      fields(*this, value);
      end_object();
    }
  }

  Json& json_;
  const std::string* source_;  // null when writing
  Unknown unknown_;
  std::string path_;
  Strings known_;
};

}  // namespace gpubuild
