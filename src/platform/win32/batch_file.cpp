#include <fmt/format.h>

#include <cstring>

#include "base/path.h"
#include "platform/host.h"
#include "platform/native.h"
#include "platform/windows_launch.h"
#include "platform/windows_only.h"

namespace gpubuild {
namespace {

std::string from_utf16(std::string_view bytes) {
  std::wstring wide(bytes.size() / sizeof(wchar_t), L'\0');
  std::memcpy(wide.data(), bytes.data(), wide.size() * sizeof(wchar_t));
  return from_native(wide);
}

}  // namespace

BatchRun run_batch_file(const Command& command) {
  constexpr std::string_view start = "gpubuild-script-starts";
  constexpr std::string_view end = "gpubuild-script-ended";
  Strings words{command.program};
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  Command shell = command;
  shell.program = join_path(system_folder(), "cmd.exe");
  // /u prints UTF-16, whatever the code page. Only the dumps get it, so the script runs as it does for a
  // user.
  const std::string dump = fmt::format(R"("{}" /d /u /c set)", shell.program);
  shell.arguments = {
      "/d",     "/e:on",
      "/v:off", "/s",
      "/c",     fmt::format("{0}& echo {1}& {2} && echo {3}&& {0}", dump, start, batch_call(words), end)};
  BatchRun run{.result = run_process(shell)};
  const std::string output = std::move(run.result.output);
  run.variables_before = from_utf16(before(output, start));
  run.variables_after = from_utf16(after(after(output, end), "\n"));
  run.result.output = run.result.end == ProcessResult::End::NotStarted
                          ? output
                          : std::string(before(after(output, start), end));
  std::erase_if(run.result.output, [](char c) { return (c < ' ' || c > '~') && c != '\n'; });
  return run;
}

}  // namespace gpubuild
