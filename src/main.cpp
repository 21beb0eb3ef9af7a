#include <cstdlib>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#endif

#include "cli/dispatch.h"
#include "platform/interrupts.h"
#include "platform/native.h"

#ifdef _WIN32
int wmain(int argc, wchar_t** argv) {
  _setmode(_fileno(stdout), _O_BINARY);
  SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
  // Children inherit this: a probe that lacks a DLL fails instead of opening a dialog.
  SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS);
#else
int main(int argc, char** argv) {
#endif
  gpubuild::handle_interrupts();
  gpubuild::Strings arguments;
  for (int i = 1; i < argc; ++i) {
    arguments.push_back(gpubuild::from_native(argv[i]));
  }
  // No exit handlers: a thread may still be stuck inside a broken driver.
  std::_Exit(gpubuild::run_command_line(arguments));
}
