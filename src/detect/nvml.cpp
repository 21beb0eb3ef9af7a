#include "detect/nvml.h"

#include "base/path.h"
#include "platform/host.h"

namespace gpubuild {

std::optional<Nvml> Nvml::open() {
  const Strings names = host_os == Os::Windows
                            ? Strings{"nvml.dll", join_path(process_environment().get("ProgramFiles"),
                                                            "NVIDIA Corporation/NVSMI/nvml.dll")}
                            : Strings{"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"};
  for (const std::string& name : names) {
    if (const std::optional<SharedLibrary> library = SharedLibrary::open(name)) {
      return Nvml(*library);
    }
  }
  return std::nullopt;
}

std::string Nvml::describe_status(int status) const {
  auto* describe = library_.function<const char*(int)>("nvmlErrorString");
  const char* text = describe != nullptr ? describe(status) : nullptr;
  return (text != nullptr ? std::string(text) + ", " : "") + "NVML error " + std::to_string(status);
}

}  // namespace gpubuild
