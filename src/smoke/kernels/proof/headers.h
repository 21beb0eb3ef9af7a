// nvcc parses the host compiler's standard library, once for the device and once to rewrite it for that
// compiler. A pair that does not fit fails here, even when it compiles a bare kernel. This is compiled beside
// program.cu and never linked. With cores to spare, each of the two passes has a file of its own.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <vector>

inline std::size_t length_of(const std::vector<std::string>& words, const std::unique_ptr<int>& index) {
  const std::function<std::size_t()> length = [&] { return words[*index].size(); };
  return length();
}
