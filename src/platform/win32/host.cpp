#include <windows.h>

#include <tlhelp32.h>

#include <array>
#include <cwchar>
#include <map>

#include "base/lists.h"
#include "base/path.h"
#include "platform/host.h"
#include "platform/native.h"
#include "platform/windows_only.h"

namespace gpubuild {

Variables process_environment() {
  Variables variables(Os::Windows);
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* at = block; at != nullptr && *at != L'\0'; at += std::wcslen(at) + 1) {
    // Names that start with '=' are cmd's record of each drive's current folder.
    if (const std::string entry = from_native(at); !entry.starts_with('=')) {
      variables.set(std::string(before(entry, "=")), std::string(after(entry, "=")));
    }
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

std::string own_program_path() {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return from_native(path);
}

std::string parent_program_name() {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  std::map<DWORD, PROCESSENTRY32W> processes;
  PROCESSENTRY32W entry = {.dwSize = sizeof(PROCESSENTRY32W)};
  for (BOOL more = Process32FirstW(snapshot, &entry); more; more = Process32NextW(snapshot, &entry)) {
    processes[entry.th32ProcessID] = entry;
  }
  CloseHandle(snapshot);
  return from_native(processes[processes[GetCurrentProcessId()].th32ParentProcessID].szExeFile);
}

std::string host_name() {
  return process_environment().get("COMPUTERNAME");
}

std::string processor_family() {
  SYSTEM_INFO info;
  GetNativeSystemInfo(&info);
  return info.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_ARM64 ? "aarch64" : "x86_64";
}

Version glibc_version() {
  return {};
}

std::string system_folder() {
  std::array<wchar_t, MAX_PATH + 1> folder{};
  GetSystemDirectoryW(folder.data(), static_cast<UINT>(folder.size()));
  return from_native(folder.data());
}

int usable_cores() {
  return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

std::uint64_t available_memory() {
  MEMORYSTATUSEX status = {.dwLength = sizeof(MEMORYSTATUSEX)};
  return GlobalMemoryStatusEx(&status) ? status.ullAvailPhys : 0;
}

std::string private_temp_folder() {
  std::array<wchar_t, MAX_PATH + 1> folder{};
  GetTempPathW(static_cast<DWORD>(folder.size()), folder.data());
  return join_path(from_native(folder.data()), "gpubuild");
}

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
