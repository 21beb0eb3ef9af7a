#include "smoke/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/log.h"

namespace gpubuild::smoke {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view cache_kind = "programs";
constexpr std::string_view end_of_inputs("\0", 1);

// What nvcc, its profile, gcc, clang, MSVC and the linkers read.
constexpr std::array search_path_variables = {
    "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "INCLUDE", "LIB"};
constexpr std::array other_variables = {"LD_LIBRARY_PATH",
                                        "LD_PRELOAD",
                                        "LD_RUN_PATH",
                                        "GCC_EXEC_PREFIX",
                                        "CCC_OVERRIDE_OPTIONS",
                                        "NVCC_PREPEND_FLAGS",
                                        "NVCC_APPEND_FLAGS",
                                        "NVCC_CCBIN",
                                        "INCLUDES",
                                        "SYSTEM_INCLUDES",
                                        "LIBRARIES",
                                        "CUDAFE_FLAGS",
                                        "PTXAS_FLAGS",
                                        "CL",
                                        "_CL_",
                                        "CUDACXX",
                                        "LINK",
                                        "_LINK_"};

bool programs_can_run_in(const std::string& parent) {
  try {
    const TempFolder trial(parent);
    const std::string program = join_path(trial.path(), "program");
    write_file(program, "");
    make_executable(program);
    return is_program(program);  // not on a file system that is mounted noexec
  } catch (const Error& error) {
    log::detail(error.what());
    return false;
  }
}

std::string parent_for_building(const Variables& environment, const Cache& cache) {
  const Strings candidates = environment.os() == Os::Windows
                                 ? Strings{environment.get("TEMP"), environment.get("TMP"), cache.folder(),
                                           environment.get("PUBLIC")}
                                 : Strings{environment.get("TMPDIR"), "/tmp", "/var/tmp", cache.folder()};
  for (const std::string& folder : candidates) {
    if (is_absolute(folder) && (is_folder(folder) || folder == cache.folder()) &&
        suits_nvcc(real_path(folder), environment.os()) && programs_can_run_in(folder)) {
      return real_path(folder);
    }
  }
  throw Error(fmt::format("no temporary folder can hold and run a program; set {} to one with a plain name",
                          environment.os() == Os::Windows ? "TEMP" : "TMPDIR"));
}

// The programs and libraries behind a build, and the folders where a new file could hide another.
Strings tool_files(const Toolchain& toolchain, const Variables& environment) {
  const CudaToolkit& cuda = toolchain.cuda;
  const std::string bin = parent_of(cuda.nvcc);
  const std::string suffix(program_suffix(toolchain.os));
  Strings files = {cuda.nvcc,
                   toolchain.host.path,
                   cuda.include_dir,
                   cuda.library_dir,
                   join_path(bin, "nvcc.profile"),
                   join_path(parent_of(bin), "nvvm/bin/cicc" + suffix),
                   join_path(parent_of(bin), "nvvm/libdevice/libdevice.10.bc")};
  for (const char* tool : {"cudafe++", "ptxas", "fatbinary", "nvlink"}) {
    files.push_back(join_path(bin, tool + suffix));
  }
  for (const char* library : {"libcudart_static.a", "libcudadevrt.a", "cudart_static.lib", "cudadevrt.lib"}) {
    files.push_back(join_path(cuda.library_dir, library));
  }
  for (const char* tool : {"as", "ld", "link", "g++"}) {
    files.push_back(find_program(tool, environment).value_or(""));
  }
  for (const char* name : search_path_variables) {
    append(files, environment.list(name));
  }
  return files;
}

// nvcc writes a make rule with one file to a line. Our own sources have relative names.
Strings included_files(std::string_view rule) {
  Strings files;
  for (std::string_view line : lines_of(rule)) {
    line = trim(line.ends_with('\\') ? line.substr(0, line.size() - 1) : line);
    if (is_absolute(line)) {
      files.push_back(replace_all(line, "\\ ", " "));
    }
  }
  return files;
}

// The settings reach a tool whose own path would upset a shell through a link.
std::string as_set(const Variables& environment, const std::string& name, const std::string& path) {
  return environment.get(name).empty() ? path : environment.get(name);
}

bool includes_a_compiled_file(std::string_view text) {
  return text.contains(".cu\"") || text.contains(".cpp\"");
}

}  // namespace

bool suits_nvcc(std::string_view folder, Os os) {
  const std::string_view special = os == Os::Windows ? "\"%!^&," : "\"$`\\,";
  return std::ranges::all_of(folder, [&](char c) {
    const bool ascii = static_cast<unsigned char>(c) < 0x80;
    return ascii ? c >= ' ' && !special.contains(c) : os != Os::Windows;
  });
}

Archs archs_for(const Archs& list, const std::vector<Gpu>& gpus) {
  Archs chosen;
  for (const Gpu& gpu : gpus) {
    // As the driver does: the newest machine code that fits, else the newest PTX.
    const auto newest_first = std::views::reverse(list);
    auto best = std::ranges::find_if(newest_first, [&](const Arch& a) { return a.runs_natively_on(gpu.sm); });
    if (best == newest_first.end()) {
      best = std::ranges::find_if(newest_first, [&](const Arch& a) { return a.runs_on(gpu.sm); });
    }
    if (best != newest_first.end()) {
      chosen.push_back(*best);
    }
  }
  if (chosen.empty() && !list.empty()) {
    chosen.push_back(list.back());
  }
  return normalized(chosen);
}

Strings common_nvcc_flags(const Toolchain& toolchain, const Variables& environment) {
  Strings flags = {"-ccbin", as_set(environment, "CUDAHOSTCXX", toolchain.host.path),
                   "-Wno-deprecated-gpu-targets"};
  if (toolchain.host.kind == CompilerKind::Msvc) {
    append(flags, {"--use-local-env", "-Xcompiler=/EHsc", "-D_CRT_SECURE_NO_WARNINGS"});
    if (toolchain.cuda.version >= Version{13}) {
      flags.emplace_back("-Xcompiler=/Zc:preprocessor");
    }
  }
  return flags;
}

Builder::Builder(const Toolchain& toolchain, Variables environment, const Cache& cache,
                 const Sources& sources)
    : toolchain_(toolchain),
      environment_(std::move(environment)),
      cache_(cache),
      sources_(sources),
      folder_(parent_for_building(environment_, cache)),
      tool_files_(tool_files(toolchain, environment_)) {
  for (const char* name : {"TMPDIR", "TEMP", "TMP"}) {
    environment_.set(name, folder_.path());
  }
  for (const auto& [file, text] : sources) {
    if (!file.ends_with(".cu") && !file.ends_with(".cpp")) {
      headers_ += file + '\0' + text + '\0';
    }
  }
}

Strings Builder::key_of(const std::vector<Unit>& units, const Strings& link_flags) const {
  Strings key = {toolchain_.cuda.nvcc, describe(toolchain_.cuda), describe(toolchain_.host),
                 hash_of(headers_)};
  append(key, common_nvcc_flags(toolchain_, environment_));
  append(key, link_flags);
  append(key, tool_files_);  // which stand for PATH
  const auto add_variable = [&](const char* name) { key.push_back(environment_.get(name)); };
  std::ranges::for_each(search_path_variables, add_variable);
  std::ranges::for_each(other_variables, add_variable);
  bool needs_every_source = includes_a_compiled_file(headers_);
  for (const Unit& unit : units) {
    append(key, {unit.file, hash_of(sources_.at(unit.file)), join(unit.flags, "\n")});
    needs_every_source = needs_every_source || includes_a_compiled_file(sources_.at(unit.file));
  }
  if (needs_every_source) {
    for (const auto& [file, text] : sources_) {
      key.push_back(hash_of(text));
    }
  }
  return key;
}

Artifact Builder::restore(const Strings& key, const std::string& output) {
  const std::optional<std::string> entry = cache_.load(cache_kind, key);
  if (!entry) {
    return {};
  }
  Artifact artifact{.path = join_path(folder_.path(), output), .cached = true};
  for (std::string_view input : split(before(*entry, end_of_inputs), "\n")) {
    artifact.inputs.emplace_back(input);
  }
  write_file(artifact.path, after(*entry, end_of_inputs));
  make_executable(artifact.path);
  return artifact;
}

Artifact Builder::produce(const Strings& key, const std::string& output, const Strings& arguments,
                          Strings inputs) {
  Command command{.program = as_set(environment_, "CUDACXX", toolchain_.cuda.nvcc),
                  .arguments = common_nvcc_flags(toolchain_, environment_),
                  .environment = environment_,
                  .folder = folder_.path(),
                  .time_limit = 10min};
  append(command.arguments, arguments);
  append(command.arguments, {"-o", output});
  ProcessResult result = run_process(command);
  const std::string path = join_path(folder_.path(), output);
  if (result.ok() && !is_file(path)) {
    result.output += "\nnvcc reported success but did not write " + output;
  }
  if (!result.ok() || !is_file(path)) {
    return {.failure = std::move(result)};
  }
  append(inputs, included_files(try_read(path + ".d").value_or("")));
  std::ranges::sort(inputs);
  inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());
  cache_.store(cache_kind, key,
               join(inputs, "\n").append(end_of_inputs) + read_file(path, std::size_t{1} << 30), inputs);
  return {.path = path, .inputs = std::move(inputs)};
}

Artifact Builder::compile(const Unit& unit) {
  const std::string object =
      replace_all(unit.file, "/", "-") + (toolchain_.os == Os::Windows ? ".obj" : ".o");
  const Strings key = key_of({unit}, {"-c"});
  if (Artifact earlier = restore(key, object); earlier.ok()) {
    return earlier;
  }
  std::call_once(sources_written_, [&] {
    for (const auto& [file, text] : sources_) {
      write_file(join_path(folder_.path(), file), text);
    }
  });
  Strings arguments = unit.flags;
  append(arguments, {"-c", unit.file});
  if (toolchain_.cuda.version >= Version{10, 2}) {
    append(arguments, {"-MD", "-MF", object + ".d"});
  }
  return produce(key, object, arguments, tool_files_);
}

Artifact Builder::cached_program(const std::string& name, const std::vector<Unit>& units,
                                 const Strings& flags) {
  return restore(key_of(units, flags), name + std::string(program_suffix(toolchain_.os)));
}

Artifact Builder::link(const std::string& name, const std::vector<Unit>& units, const Strings& flags,
                       const std::vector<Artifact>& objects) {
  Strings arguments;
  Strings inputs;
  for (const Artifact& object : objects) {
    arguments.push_back(file_name(object.path));
    append(inputs, object.inputs);
  }
  append(arguments, flags);
  return produce(key_of(units, flags), name + std::string(program_suffix(toolchain_.os)), arguments, inputs);
}

}  // namespace gpubuild::smoke
