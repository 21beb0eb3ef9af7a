#pragma once

#include <optional>
#include <string>

namespace gpubuild {

// A library opened at run time. It stays loaded: drivers do not survive being unloaded.
class SharedLibrary {
 public:
  // An absolute path, or a name for the system's own search. The current folder is never searched.
  static std::optional<SharedLibrary> open(const std::string& name);

  // Null when the library has no such function.
  template <typename Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(address_of(name));
  }

 private:
  using Address = void (*)();

  explicit SharedLibrary(void* handle) : handle_(handle) {}
  Address address_of(const char* name) const;

  void* handle_;
};

}  // namespace gpubuild
