#include "base/path.h"
#include "detect/detectors.h"
#include "platform/files.h"

// PyTorch's facts, read from its files: importing it would take seconds.
namespace gpubuild {
namespace {

// What follows "name =" or "name: Type =" at the start of a line.
std::string_view assigned(std::string_view source, std::string_view name) {
  for (std::size_t at = source.find(name); at != std::string_view::npos; at = source.find(name, at + 1)) {
    const std::string_view rest = trim(source.substr(at + name.size()));
    const bool starts_statement = at == 0 || is_space(source[at - 1]);
    if (starts_statement && (rest.starts_with('=') || rest.starts_with(':'))) {
      return trim(after(rest, "="));
    }
  }
  return {};
}

// Empty for None.
std::string string_value(std::string_view source, std::string_view name) {
  const std::string_view value = assigned(source, name);
  const std::string_view quote = value.substr(0, 1);
  return std::string(quote == "'" || quote == "\"" ? before(value.substr(1), quote) : "");
}

// "(6, 0, 0)".
Version tuple_version(std::string_view text) {
  return Version::leading(replace_all(replace_all(before(after(text, "("), ")"), " ", ""), ",", "."));
}

// Rows look like  '12.4': ((6, 0, 0), (14, 0)),  and may name a constant for the minimum.
void read_compiler_table(std::string_view builder, std::string_view table, CompilerKind kind, Torch& torch) {
  for (std::string_view row : lines_of(before(assigned(builder, table), "}"))) {
    const std::string_view bounds = after(row, ": (");
    const std::size_t last = bounds.rfind('(');
    const Version cuda = Version::leading(row.substr(std::min(row.size(), row.find_first_of("0123456789"))));
    if (cuda.empty() || last == std::string_view::npos) {
      continue;
    }
    const Version minimum =
        tuple_version(bounds.starts_with('(') ? bounds : assigned(builder, before(bounds, ",")));
    torch.compiler_limits.push_back({cuda, kind, minimum, tuple_version(bounds.substr(last))});
  }
}

Archs archs_among(std::string_view text, std::string_view separators, std::string_view marker) {
  Archs archs;
  for (std::string_view word : split(text, separators)) {
    if (const std::optional<Arch> arch = Arch::parse(after(word, marker))) {
      archs.push_back(*arch);
    }
  }
  return normalized(archs);
}

// conda-forge keeps PyTorch's headers and CMake files under the environment's prefix.
std::string read_part(const Torch& torch, const Python& python, std::string_view relative) {
  std::optional<std::string> text = try_read(join_path(torch.root, relative));
  const std::string prefix = join_path(python.prefix, is_windows_path(python.prefix) ? "Library" : "");
  return text ? *text : try_read(join_path(prefix, relative)).value_or("");
}

}  // namespace

std::optional<Torch> read_torch(const Python& python) {
  for (const std::string& site : python.site_dirs) {
    Torch torch{.root = join_path(site, "torch")};
    const std::string versions = try_read(join_path(torch.root, "version.py")).value_or("");
    torch.version = string_value(versions, "__version__");
    if (torch.number().empty()) {
      continue;
    }
    torch.cuda = Version::leading(string_value(versions, "cuda"));
    torch.hip = Version::leading(string_value(versions, "hip"));
    const std::string config = read_part(torch, python, "include/ATen/cuda/CUDAConfig.h");
    torch.archs = archs_among(before(after(config, "NVCC_FLAGS_EXTRA"), "\n"), ";,\" ", "code=");
    torch.cxx_standard =
        leading_int(after(read_part(torch, python, "share/cmake/Torch/TorchConfig.cmake"), "CXX_STANDARD "));
    const std::string builder = try_read(join_path(torch.root, "utils/cpp_extension.py")).value_or("");
    torch.known_archs = archs_among(before(assigned(builder, "supported_arches"), "]"), "'\"", "");
    read_compiler_table(builder, "CUDA_GCC_VERSIONS", CompilerKind::Gcc, torch);
    read_compiler_table(builder, "CUDA_CLANG_VERSIONS", CompilerKind::Clang, torch);
    return torch;
  }
  return std::nullopt;
}

}  // namespace gpubuild
