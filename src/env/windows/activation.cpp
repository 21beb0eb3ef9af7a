#include "env/windows/activation.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "model/windows_facts.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"
#include "platform/windows_only.h"
#include "resolve/windows/toolsets.h"

namespace gpubuild {
namespace {

constexpr std::string_view cache_kind = "vcvarsall";
constexpr std::string_view between_dumps("\0", 1);

Variables parse_dump(std::string_view dump) {
  Variables variables(Os::Windows);
  for (std::string_view line : lines_of(dump)) {
    if (line.contains('=') && !line.starts_with('=')) {
      variables.set(std::string(before(line, "=")), std::string(after(line, "=")));
    }
  }
  return variables;
}

// With the user's variables the result would depend on their prompt, and a long PATH would overflow cmd.
Variables clean_environment(const Variables& environment) {
  Variables clean(Os::Windows);
  for (const std::string& name : windows_facts().system_variables) {
    if (environment.has(name)) {
      clean.set(name, environment.get(name));
    }
  }
  const std::string system = system_folder();
  clean.set("PATH", join({system, parent_of(system), join_path(system, "Wbem"),
                          join_path(system, "WindowsPowerShell/v1.0")},
                         ";"));
  clean.set("NoDefaultCurrentDirectoryInExePath", "1");
  clean.set("VSCMD_SKIP_SENDTELEMETRY", "1");
  return clean;
}

// The scripts, and every folder that they chose or chose among.
Strings files_behind(const Toolchain& toolchain, const Activation& activation) {
  const MsvcToolset& msvc = *toolchain.host.msvc;
  Strings files{toolchain.host.path, msvc.vcvarsall, parent_of(msvc.vcvarsall)};
  for (const char* pattern :
       {"Common7/Tools/*.bat", "Common7/Tools/vsdevcmd/*", "Common7/Tools/vsdevcmd/*/*.bat"}) {
    append(files, find_paths(msvc.instance, pattern));
  }
  if (toolchain.sdk) {
    files.push_back(join_path(toolchain.sdk->root, "Include"));
  }
  for (const auto& [name, folders] : activation.first) {
    append(files, folders);
  }
  return files;
}

std::string reported_errors(std::string_view output) {
  Strings errors;
  for (std::string_view line : lines_of(output)) {
    const auto starts = [&](const std::string& marker) { return trim(line).starts_with(marker); };
    if (errors.size() < 5 && std::ranges::any_of(windows_facts().vcvarsall_errors, starts)) {
      errors.emplace_back(trim(line));
    }
  }
  return join(errors, "\n");
}

// The script can exit with 0 after an error, whose text may be in any language, so its effect is checked too.
std::string fault_in(const BatchRun& run, const Toolchain& toolchain) {
  if (std::string errors = reported_errors(run.result.output); !errors.empty()) {
    return errors;
  }
  if (!run.result.ok()) {
    const std::string_view said = run.result.end == ProcessResult::End::Exited ? trim(run.result.output) : "";
    return std::string(trim(fmt::format("it {}\n{}", run.result.describe_end(), said.substr(0, 400))));
  }
  const Variables result = parse_dump(run.variables_after);
  const std::string cl = find_program("cl.exe", result).value_or("");
  if (cl.empty() || !same_path(real_path(cl), real_path(toolchain.host.path))) {
    return cl.empty() ? "it put no cl.exe on PATH" : "it chose " + cl;
  }
  if (!result.has("INCLUDE") || !result.has("LIB")) {
    return "it did not set INCLUDE and LIB";
  }
  const Version sdk = Version::leading(result.get("WindowsSDKVersion"));
  if (toolchain.sdk && result.has("WindowsSDKVersion") && toolchain.sdk->version >= Version{10} &&
      sdk != toolchain.sdk->version) {
    return sdk.empty() ? "it found no Windows SDK" : "it chose Windows SDK " + sdk.str();
  }
  return "";
}

}  // namespace

Strings vcvarsall_arguments(const Toolchain& toolchain) {
  const std::string& arch = toolchain.host.msvc->arch;
  Strings arguments{arch.empty() ? "x64" : arch};
  if (toolchain.sdk) {
    arguments.push_back(toolchain.sdk->version.str());
  }
  if (is_side_by_side(toolchain.host.version)) {
    arguments.push_back("-vcvars_ver=" + toolchain.host.version.str());
  }
  return arguments;
}

Activation activation_between(std::string_view before_script, std::string_view after_script) {
  const Variables old = parse_dump(before_script);
  const Variables result = parse_dump(after_script);
  Activation activation;
  for (const auto& [name, value] : result) {
    // The __VSCMD_PREINIT ones would record our clean environment as the user's.
    const bool is_list =
        to_upper(name) == "PATH" || std::ranges::contains(windows_facts().prompt_lists, to_upper(name));
    if (!is_list && value != old.get(name) && !name.starts_with("__VSCMD_PREINIT") &&
        std::ranges::all_of(name, is_word_char)) {
      activation.variables.set(name, value);
    }
  }
  for (const std::string& name : windows_facts().prompt_lists) {
    activation.first[name] = result.list(name);
  }
  const Strings old_path = old.list("PATH");
  Strings* added = &activation.first["PATH"];
  for (const std::string& folder : result.list("PATH")) {
    if (std::ranges::contains(old_path, folder)) {
      added = &activation.last_on_path;
    } else {
      add_once(*added, folder);
    }
  }
  return activation;
}

std::expected<Activation, Finding> activate(const Toolchain& toolchain, const Variables& environment,
                                            const Cache& cache) {
  Command command{.program = toolchain.host.msvc->vcvarsall,
                  .arguments = vcvarsall_arguments(toolchain),
                  .environment = clean_environment(environment),
                  .folder = system_folder(),
                  .time_limit = std::chrono::minutes(5)};
  Strings key = command.arguments;
  key.push_back(command.program);
  for (const auto& [name, value] : command.environment) {
    append(key, {name, value});
  }
  if (const std::optional<std::string> dumps = cache.load(cache_kind, key)) {
    return activation_between(before(*dumps, between_dumps), after(*dumps, between_dumps));
  }
  for (const char* name : {"TEMP", "TMP"}) {
    command.environment.set(name, environment.get(name));
  }
  const BatchRun run = run_batch_file(command);
  if (const std::string fault = fault_in(run, toolchain); !fault.empty()) {
    return std::unexpected(Finding{
        "vcvarsall-failed", Severity::Error, "vcvarsall.bat could not set up " + describe(toolchain.host),
        fmt::format("\"{}\" {}\n{}", command.program, join(command.arguments, " "), fault),
        repair_command(toolchain.studio.value_or(VisualStudio()), environment) +
            "\nor choose another toolset with --msvc or another SDK with --sdk"});
  }
  Activation activation = activation_between(run.variables_before, run.variables_after);
  cache.store(cache_kind, key, join({run.variables_before, run.variables_after}, between_dumps),
              files_behind(toolchain, activation));
  return activation;
}

}  // namespace gpubuild
