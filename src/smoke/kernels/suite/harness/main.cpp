// Runs the checks named on the command line: suite [--bench] [--full] GROUP.CHECK...
//
// It reports in lines of tab-separated fields, each starting with "@smoke":
//   start CHECK
//   timed CHECK CASE SECONDS BYTES FLOPS PEAK ok|slow
//   passed CHECK | skipped CHECK REASON | failed CHECK KIND REASON
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <exception>

#include "state.h"

namespace smoke {
namespace {

const Registration* registrations = nullptr;

Ending ending(bool skipped, const char* kind, const char* format, va_list arguments) {
  Ending end = {skipped, kind, ""};
  const int used = state.case_name[0] ? snprintf(end.reason, sizeof end.reason, "%s: ", state.case_name) : 0;
  vsnprintf(end.reason + used, sizeof end.reason - used, format, arguments);
  return end;
}

#define THROW_ENDING(skipped, kind, format)                    \
  va_list arguments;                                           \
  va_start(arguments, format);                                 \
  const Ending end = ending(skipped, kind, format, arguments); \
  va_end(arguments);                                           \
  throw Ending(end)

[[noreturn]] void fail_as(const char* kind, const char* reason, ...) { THROW_ENDING(false, kind, reason); }

// A context sets 1 KB of stack aside for every thread that the card can hold: 264 MB on an H100. Without that
// reserve, the driver gives each kernel what it needs. The limit is this process's, not the device's.
void start_cuda() {
  static bool started = false;
  if (!started) {
    must_succeed(cudaFree(nullptr), "starting CUDA");
    if (!state.unlimited_memory && cudaDeviceSetLimit(cudaLimitStackSize, 0) != cudaSuccess) {
      cudaGetLastError();
    }
    started = true;
  }
}

// Returns whether the check passed, and otherwise says why not.
bool attempt(const Registration& check, Ending& end) {
  state.case_name[0] = '\0';
  state.comparisons = 0;
  state.random = 0;
  for (const char* letter = check.name; *letter; ++letter) {
    state.random = state.random * 131 + *letter;
  }
  try {
    start_cuda();
    check.body();
    wait_for_device();
    state.case_name[0] = '\0';
    if (state.comparisons == 0) {
      fail("the check compared nothing");
    }
    return true;
  } catch (const Ending& thrown) {
    end = thrown;
  } catch (const std::exception& error) {  // Thrust's
    const cudaError_t cause = cudaGetLastError();
    end = Ending{false, cause == cudaSuccess ? "library" : cudaGetErrorName(cause), ""};
    snprintf(end.reason, sizeof end.reason, "%s", error.what());
  }
  return false;
}

// A compiler's mistake gives the same wrong value each time; a failing card seldom does.
bool repeats(const Registration& check, const Ending& first) {
  Ending second;
  return !attempt(check, second) && strcmp(first.reason, second.reason) == 0;
}

bool run(const char* name) {
  state.check = name;
  report("start\t%s", name);
  const Registration* check = registrations;
  while (check && strcmp(check->name, name) != 0) {
    check = check->next;
  }
  Ending end = {false, "missing", "the program holds no such check"};
  if (check && attempt(*check, end)) {
    report("passed\t%s", name);
    return true;
  }
  if (end.skipped) {
    report("skipped\t%s\t%s", name, end.reason);
    return true;
  }
  const bool unsteady = strcmp(end.kind, "wrong") == 0 && !repeats(*check, end);
  report("failed\t%s\t%s\t%s", name, unsteady ? "unsteady" : end.kind, end.reason);
  return false;
}

// After a fault in a kernel every later call fails, and only a new process recovers.
bool device_is_usable() {
  cudaGetLastError();
  return cudaDeviceSynchronize() == cudaSuccess;
}

}  // namespace

State state;

Registration::Registration(const char* name, void (*body)()) noexcept
    : name(name), body(body), next(registrations) {
  registrations = this;
}

void fail(const char* reason, ...) { THROW_ENDING(false, "wrong", reason); }
void skip(const char* reason, ...) { THROW_ENDING(true, "", reason); }

void expect_that(bool holds, const char* otherwise, ...) {
  ++state.comparisons;
  if (!holds) {
    THROW_ENDING(false, "wrong", otherwise);
  }
}

void must_succeed(cudaError_t error, const char* call) {
  if (error != cudaSuccess) {
    fail_as(cudaGetErrorName(error), "%s, from %s", cudaGetErrorString(error), call);
  }
}

void library_must_succeed(int status, const char* call) {
  if (status != 0) {
    fail_as("library", "status %d from %s", status, call);
  }
}

void wait_for_device() {
  must_succeed(cudaGetLastError(), "a kernel launch");
  must_succeed(cudaDeviceSynchronize(), "a running kernel");
}

void begin_case(const char* name, ...) {
  va_list arguments;
  va_start(arguments, name);
  vsnprintf(state.case_name, sizeof state.case_name, name, arguments);
  va_end(arguments);
}

void report(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("\n@smoke\t", stdout);
  vprintf(format, arguments);
  fputs("\n", stdout);
  fflush(stdout);
  va_end(arguments);
}

}  // namespace smoke

int main(int count, char** words) {
  bool passed = true;
  for (int i = 1; i < count; ++i) {
    if (strcmp(words[i], "--bench") == 0) {
      smoke::state.benchmark = smoke::state.unlimited_memory = true;
    } else if (strcmp(words[i], "--full") == 0) {
      smoke::state.unlimited_memory = true;
    } else if (!smoke::run(words[i])) {
      passed = false;
      if (!smoke::device_is_usable()) {
        break;
      }
    }
  }
  return passed ? 0 : 1;
}
