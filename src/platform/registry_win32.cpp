#include <windows.h>

#include <array>

#include "base/lists.h"
#include "platform/native.h"
#include "platform/registry.h"

namespace gpubuild {
namespace {

template <typename Read>
Strings from_every_place(const std::string& key, const Read& read) {
  Strings found;
  for (const REGSAM view : {KEY_WOW64_32KEY, KEY_WOW64_64KEY}) {
    for (HKEY hive : {HKEY_LOCAL_MACHINE, HKEY_CURRENT_USER}) {
      if (HKEY open = nullptr;
          RegOpenKeyExW(hive, to_native(key).c_str(), 0, KEY_READ | view, &open) == ERROR_SUCCESS) {
        read(open, found);
        RegCloseKey(open);
      }
    }
  }
  return found;
}

}  // namespace

Strings registry_values(const std::string& key, const std::string& name) {
  return from_every_place(key, [&](HKEY open, Strings& found) {
    std::array<wchar_t, 4096> text{};
    DWORD size = sizeof text;
    if (RegGetValueW(open, nullptr, to_native(name).c_str(), RRF_RT_REG_SZ, nullptr, text.data(), &size) ==
        ERROR_SUCCESS) {
      add_once(found, from_native(text.data()));
    }
  });
}

Strings registry_subkeys(const std::string& key) {
  return from_every_place(key, [](HKEY open, Strings& found) {
    std::array<wchar_t, 256> name{};
    for (DWORD index = 0;
         RegEnumKeyW(open, index, name.data(), static_cast<DWORD>(name.size())) == ERROR_SUCCESS; ++index) {
      add_once(found, from_native(name.data()));
    }
  });
}

}  // namespace gpubuild
