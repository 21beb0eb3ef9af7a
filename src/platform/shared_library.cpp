#include "platform/shared_library.h"

#ifdef _WIN32
#include <windows.h>

#include "platform/native.h"
#else
#include <dlfcn.h>
#endif

namespace gpubuild {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name) {
#ifdef _WIN32
  void* handle = LoadLibraryExW(to_native(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
#else
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
#endif
  return handle == nullptr ? std::nullopt : std::optional(SharedLibrary(handle));
}

SharedLibrary::Address SharedLibrary::address_of(const char* name) const {
#ifdef _WIN32
  return reinterpret_cast<Address>(GetProcAddress(static_cast<HMODULE>(handle_), name));
#else
  return reinterpret_cast<Address>(dlsym(handle_, name));
#endif
}

}  // namespace gpubuild
