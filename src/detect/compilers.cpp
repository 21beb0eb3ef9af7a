#include <fmt/format.h>

#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "detect/headers.h"
#include "model/tool_names.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"

// gcc and clang.
namespace gpubuild {
namespace {

// The compiler proper, and the folders and headers that decide which C and C++ library it uses.
Strings files_behind(std::string_view verbose_output) {
  Strings files;
  for (std::string_view line : lines_of(verbose_output)) {
    if (line.starts_with(" /")) {
      files.emplace_back(before(line.substr(1), " -"));
      files.push_back(join_path(files.back(), "features.h"));
    } else if (line.starts_with("Selected GCC installation: ")) {
      files.push_back(parent_of(after(line, ": ")));
    }
  }
  return files;
}

void examine(HostCompiler& compiler, const Search& search) {
  if (compiler.path.empty()) {
    compiler.path = compiler.c_path;
    compiler.problem = "has no C++ compiler beside it";
    return;
  }
  // Preprocessing C++ proves that the front end and the library's headers are installed.
  const ProbeResult macros = search.probe(
      compiler.path, {"-v", "-E", "-dM", "-x", "c++", "-include", "climits", "/dev/null"}, files_behind);
  const auto value = [&](const char* name) { return macro_value(macros.output, name); };
  const auto version = [&](const char* first, const char* second, const char* third) {
    return Version{value(first).value_or(0), value(second).value_or(0), value(third).value_or(0)};
  };
  if (value("__clang_major__")) {
    compiler.kind = CompilerKind::Clang;
    compiler.version = version("__clang_major__", "__clang_minor__", "__clang_patchlevel__");
  } else if (value("__GNUC__")) {
    compiler.kind = CompilerKind::Gcc;
    compiler.version = version("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__");
  } else {
    compiler.problem = macros.no_version();
    return;
  }
  if (value("__GLIBC__")) {
    compiler.glibc = {*value("__GLIBC__"), value("__GLIBC_MINOR__").value_or(0)};
  }
  compiler.libstdcxx = value("_GLIBCXX_RELEASE");
  compiler.uses_libcxx = value("_LIBCPP_VERSION").has_value();
  if (!value("__linux__") || !value(("__" + processor_family() + "__").c_str())) {
    compiler.problem = "compiles for another system";
  }
}

class CompilerFinder {
 public:
  explicit CompilerFinder(const Search& search) : search_(search) {}

  // A program or, as -ccbin allows, its folder.
  void add_named(const std::string& value, const std::string& origin) {
    const std::string path = search_.locate(value);
    add(is_folder(path) ? join_path(path, "g++") : path, origin);
  }

  // What bare nvcc would use.
  void add_default() {
    for (const std::string& folder : search_.path_folders()) {
      if (!is_compiler_overlay(folder) && add(join_path(folder, "gcc"), origin_default)) {
        return;
      }
    }
  }

  void add_folder(const std::string& folder, const std::string& origin) {
    const std::string real = real_path(folder);
    if (std::ranges::contains(scanned_, real) || is_compiler_overlay(folder)) {
      return;
    }
    scanned_.push_back(real);
    for (const FolderEntry& entry : list_folder(folder)) {
      const std::optional<CompilerNames> names = compiler_names(entry.name);
      if (names && names->cxx == entry.name && is_native_prefix(names->prefix, processor_family())) {
        add(join_path(folder, entry.name), origin);
      }
    }
  }

  std::vector<HostCompiler> examined() {
    parallel_for(found_.size(), probe_threads, [&](std::size_t i) { examine(found_[i], search_); });
    return std::move(found_);
  }

 private:
  bool add(std::string path, const std::string& origin) {
    if (is_compiler_overlay(parent_of(path))) {
      path = link_target(path + compiler_link_suffix);
    }
    // A compiler cache's link is whichever compiler comes next on PATH, which is found by itself.
    if (!is_program(path) || file_name(real_path(path)).contains("ccache")) {
      return false;
    }
    HostCompiler compiler{.path = path};
    if (const std::optional<CompilerNames> names = compiler_names(file_name(path))) {
      const auto beside = [&](const std::string& name) {
        const std::string sibling = join_path(parent_of(path), name);
        return is_program(sibling) ? sibling : "";
      };
      compiler = {.kind = names->kind, .path = beside(names->cxx), .c_path = beside(names->c)};
      // conda's c++ is a copy of its g++, not a link.
      const std::string gxx = beside(names->prefix + "g++");
      if (names->cxx.ends_with("c++") && !gxx.empty() && file_size(gxx) == file_size(compiler.path)) {
        compiler = {.path = gxx, .c_path = beside(names->prefix + "gcc")};
      }
    }
    const std::string identity = real_path(compiler.path.empty() ? path : compiler.path);
    const auto [known, is_new] = index_.emplace(identity, found_.size());
    if (is_new) {
      found_.push_back(compiler);
    }
    Strings& origins = found_[known->second].origins;
    if (is_new || (origin != origin_other_conda && origin != "standard location")) {
      add_once(origins, origin);
    }
    return true;
  }

  const Search& search_;
  std::vector<HostCompiler> found_;
  std::map<std::string, std::size_t> index_;
  Strings scanned_;
};

}  // namespace

// glibc's loader lists what it would load, and runs nothing.
std::string detect_libstdcxx(Variables environment) {
  environment.set("LD_TRACE_LOADED_OBJECTS", "1");
  environment.set("LD_PRELOAD", "libstdc++.so.6");
  const ProcessResult listing =
      run_process({.program = "/bin/sh", .environment = environment, .time_limit = probe_time_limit});
  const std::string path(before(after(listing.output, "libstdc++.so.6 => "), " (0x"));
  return is_absolute(path) ? real_path(path) : "";
}

std::vector<HostCompiler> detect_compilers(const std::string& hint, const Search& search) {
  CompilerFinder finder(search);
  finder.add_named(hint, "--host-compiler");
  for (const std::string& name : compiler_variables()) {
    finder.add_named(compiler_named_by(name, search.environment().get(name)), name);
  }
  finder.add_default();
  for (const std::string& folder : search.path_folders()) {
    finder.add_folder(folder, "PATH");
  }
  for (const char* pattern : {"usr/bin", "usr/local/bin", "usr/lib/llvm-*/bin", "opt/rh/*/root/usr/bin"}) {
    for (const std::string& folder : find_paths(search.system_path(""), pattern)) {
      finder.add_folder(folder, "standard location");
    }
  }
  for (const Lead& prefix : search.conda_prefixes()) {
    finder.add_folder(join_path(prefix.path, "bin"), prefix.origin);
  }
  return finder.examined();
}

}  // namespace gpubuild
