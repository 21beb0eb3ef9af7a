#include "base/embedded.h"
#include "base/lists.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

Strings values_of(std::string_view output, const std::string& key) {
  Strings values;
  for (std::string_view line : lines_of(output)) {
    if (line.starts_with(key + "=")) {
      values.emplace_back(after(line, "="));
    }
  }
  return values;
}

std::string interpreter_in(const std::string& folder, Os os) {
  for (const std::string name : {"python3", "python"}) {
    if (std::string path = join_path(folder, name + std::string(program_suffix(os))); is_program(path)) {
      return path;
    }
  }
  return "";
}

std::string interpreter_of_environment(const std::string& prefix, Os os) {
  for (const char* folder : {"bin", "Scripts", ""}) {
    if (std::string path = interpreter_in(join_path(prefix, folder), os); !path.empty()) {
      return path;
    }
  }
  return "";
}

std::optional<Python> choose_interpreter(const std::string& hint, const Search& search) {
  const Os os = search.environment().os();
  std::string on_path;
  for (const std::string& folder : search.path_folders()) {
    on_path = on_path.empty() ? interpreter_in(folder, os) : on_path;
  }
  const auto found = [&](const std::string& path, const std::string& origin) {
    Python python{.path = path, .origins = {origin}};
    if (same_path(parent_of(path), parent_of(on_path))) {
      add_once(python.origins, origin_default);
    }
    return python;
  };
  if (!hint.empty()) {
    const std::string path =
        is_folder(hint) ? interpreter_of_environment(absolute_path(hint), os) : search.locate(hint);
    return found(path.empty() ? hint : path, "--python");
  }
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string prefix = search.environment().get(name);
    if (const std::string path = is_absolute(prefix) ? interpreter_of_environment(prefix, os) : "";
        !path.empty()) {
      return found(path, name);
    }
  }
  return on_path.empty() ? std::nullopt : std::optional(found(on_path, origin_default));
}

// Reads what Python would: a .pth file's lines that are folders join the import path.
void read_site_dirs(Python& python, const Strings& folders, bool follow_pth = true) {
  const Strings wanted{"apex", "cmake", "ninja", "numpy", "pip", "setuptools", "torchvision", "wheel"};
  for (const std::string& folder : folders) {
    if (std::ranges::contains(python.site_dirs, folder) || !is_folder(folder)) {
      continue;
    }
    python.site_dirs.push_back(folder);
    for (const FolderEntry& entry : list_folder(folder)) {
      const std::string name = to_lower(before(entry.name, "-"));
      if (entry.name.ends_with("-info") && std::ranges::contains(wanted, name)) {
        python.packages.emplace(name, Version::leading(after(entry.name, "-")));
      } else if (follow_pth && entry.name.ends_with(".pth")) {
        const std::string text = try_read(join_path(folder, entry.name), 1 << 16).value_or("");
        for (std::string_view line : lines_of(text)) {
          if (is_absolute(line)) {
            read_site_dirs(python, {std::string(line)}, false);
          }
        }
      }
    }
  }
}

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

}  // namespace

std::optional<Python> detect_python(const std::string& hint, const Search& search) {
  std::optional<Python> python = hint == "none" ? std::nullopt : choose_interpreter(hint, search);
  if (!python) {
    return std::nullopt;
  }
  if (!is_absolute(python->path) || !is_program(python->path)) {
    python->problem = "is not a program";
    return python;
  }
  const auto inputs = [](std::string_view output) {
    Strings files = values_of(output, "input");
    append(files, values_of(output, "executable"));
    return files;
  };
  const std::string script(embedded_file("src/scripts/describe_python.py"));
  const ProbeResult facts = search.probe(python->path, {"-B", "-E", "-S", "-c", script}, inputs);
  const auto fact = [&](const std::string& key) { return join(values_of(facts.output, key), ""); };
  python->version = Version::leading(fact("version"));
  if (python->version.empty() || !is_absolute(fact("prefix"))) {
    python->problem = facts.no_version();
    return python;
  }
  if (is_version_shim(python->path)) {
    python->path = fact("executable");  // in the project's folder the shim might choose another
  }
  python->prefix = fact("prefix");
  python->include_dir = fact("include");
  python->has_headers = is_file(join_path(python->include_dir, "Python.h"));
  read_site_dirs(*python, values_of(facts.output, "site"));
  python->torch = read_torch(*python);
  return python;
}

// PyTorch's facts, read from its files: importing it would take seconds.

}  // namespace gpubuild
