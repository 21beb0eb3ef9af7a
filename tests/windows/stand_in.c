/* Stands in for a Windows program that cannot be had here. Every start is noted in C:\starts.log, and the
   files beside the program say what it does: NAME.out, NAME.help  what it prints, the second for --help
     NAME.sleep           it takes a second
     NAME.builds          it copies itself to the file that follows -o
     NAME.echo            it prints each argument between < and >, and exits with 7
     NAME.forward         it leaves its arguments in NAME.request and waits for the test's NAME.reply */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

static wchar_t own_path[1024];

static FILE* open_beside(const wchar_t* extension, const wchar_t* mode) {
  wchar_t path[1100];
  swprintf(path, 1100, L"%ls.%ls", own_path, extension);
  return _wfopen(path, mode);
}

static void put(FILE* file, const char* format, const wchar_t* text) {
  static char bytes[1 << 16];
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, NULL, NULL);
  fprintf(file, format, bytes);
}

static int forward(int argc, wchar_t** argv) {
  wchar_t old_reply[1100];
  swprintf(old_reply, 1100, L"%ls.reply", own_path);
  _wremove(old_reply);
  FILE* request = open_beside(L"request", L"wb");
  for (int i = 1; i < argc; ++i) {
    put(request, "%s\n", argv[i]);
  }
  fputs("\n", request);
  fclose(request);
  for (int tries = 0; tries < 6000; ++tries, Sleep(10)) {
    FILE* reply = open_beside(L"reply", L"rb");
    if (reply != NULL) {
      return fgetc(reply) - '0';
    }
  }
  return 1;
}

int wmain(int argc, wchar_t** argv) {
  _setmode(_fileno(stdout), _O_BINARY);
  GetModuleFileNameW(NULL, own_path, 1024);
  FILE* log = fopen("C:\\starts.log", "ab");
  put(log, "%s\n", own_path);
  fclose(log);
  if (open_beside(L"sleep", L"rb") != NULL) {
    Sleep(1000);
  }
  if (open_beside(L"forward", L"rb") != NULL && forward(argc, argv) != 0) {
    return 1;
  }
  for (int i = 2; i < argc; ++i) {
    if (wcscmp(argv[i - 1], L"-o") == 0 && open_beside(L"builds", L"rb") != NULL) {
      CopyFileW(own_path, argv[i], FALSE);
    }
  }
  if (open_beside(L"echo", L"rb") != NULL) {
    for (int i = 1; i < argc; ++i) {
      put(stdout, "<%s>", argv[i]);
    }
    return 7;
  }
  FILE* answer = open_beside(argc > 1 && wcscmp(argv[1], L"--help") == 0 ? L"help" : L"out", L"rb");
  for (int c; answer != NULL && (c = fgetc(answer)) != EOF;) {
    putchar(c);
  }
  return 0;
}
