#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/os.h"
#include "base/text.h"

namespace gpubuild {

// A set of environment variables. For Windows, names match in any letter case and keep their first spelling.
class Variables {
  struct NameOrder {
    Os os;
    bool operator()(const std::string& a, const std::string& b) const {
      return os == Os::Windows ? to_upper(a) < to_upper(b) : a < b;
    }
  };

 public:
  Variables() : Variables(Os::Linux) {}
  explicit Variables(Os os) : values_(NameOrder{os}) {}

  Os os() const { return values_.key_comp().os; }
  bool has(const std::string& name) const { return values_.contains(name); }
  // Empty when not set.
  std::string get(const std::string& name) const;
  // The non-empty entries of a list such as PATH.
  Strings list(const std::string& name) const;

  void set(const std::string& name, std::string value) { values_[name] = std::move(value); }
  void unset(const std::string& name) { values_.erase(name); }

  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

 private:
  std::map<std::string, std::string, NameOrder> values_;
};

}  // namespace gpubuild
