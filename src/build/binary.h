#pragma once

#include <string_view>
#include <vector>

#include "base/arch.h"

namespace gpubuild {

// What an ELF or PE file holds for the GPU, read from its bytes so that no cuobjdump is needed.
struct BinaryFacts {
  std::vector<int> native_sms;
  std::vector<int> ptx_sms;
  std::vector<int> runtime_majors;  // of the shared CUDA runtimes that it names

  bool has_device_code() const { return !native_sms.empty() || !ptx_sms.empty(); }
  bool runs_on(int sm) const;
  Archs archs() const;
};

BinaryFacts read_binary(std::string_view bytes);

}  // namespace gpubuild
