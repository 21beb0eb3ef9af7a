// nvcc parses the host compiler's standard library and rewrites it for that compiler. A pair that does not
// fit fails here, even when it compiles a bare kernel. Compiled beside program.cu, and never linked.
#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <vector>

__global__ void take_roots(float* values) { values[threadIdx.x] = std::sqrt(values[threadIdx.x]); }

std::size_t length_of(const std::vector<std::string>& words, const std::unique_ptr<int>& index) {
  const std::function<std::size_t()> length = [&] { return words[*index].size(); };
  return length();
}
