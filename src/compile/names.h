#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gpubuild {

using NameId = std::uint32_t;

// `x.size()` can only mean a member, and `std::size(x)` cannot.
enum class Role : std::uint8_t { Free, Member, Namespace };

// A spelling in one role.
using Mention = std::uint32_t;
inline constexpr std::uint32_t role_count = 3;
constexpr Mention mention_of(NameId name, Role role) {
  return name * role_count + static_cast<std::uint32_t>(role);
}

// What the declarations of one spelling in one role are, in whichever scopes they stand.
struct Kinds {
  bool type = false;   // a class or an enumeration
  bool alias = false;  // of a type with another name
  bool value = false;  // a variable or an enumerator
};

struct NameKinds {
  Kinds free;
  Kinds member;
  bool is_convertible = false;  // a class that another type may convert to
  bool is_namespace = false;
  bool is_inline_namespace = false;

  bool is_type() const { return free.type || free.alias || member.type || member.alias; }
};

// Numbers each spelling. The texts must outlive it.
class Names {
 public:
  NameId id_of(std::string_view spelling) {
    const auto [entry, is_new] = ids_.try_emplace(spelling, static_cast<NameId>(kinds_.size()));
    if (is_new) {
      kinds_.emplace_back();
    }
    return entry->second;
  }
  NameKinds& kinds(NameId name) { return kinds_[name]; }
  const NameKinds& kinds(NameId name) const { return kinds_[name]; }
  std::size_t size() const { return kinds_.size(); }

 private:
  std::unordered_map<std::string_view, NameId> ids_;
  std::vector<NameKinds> kinds_;
};

}  // namespace gpubuild
