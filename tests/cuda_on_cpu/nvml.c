// Stands in for NVML. Variables set the number of cards and their state.
#include <stdio.h>
#include <stdlib.h>

static unsigned setting(const char* name, unsigned otherwise) {
  return getenv(name) ? (unsigned)strtoul(getenv(name), NULL, 0) : otherwise;
}
#define ANSWER(place, value) return *(place) = (value), 0

int nvmlInit_v2(void) {
  return setting("INIT_STATUS", 0);
}
int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  return snprintf(text, size, "580.1") < 0;
}
int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  ANSWER(version, 13000);
}
int nvmlDeviceGetCount_v2(unsigned* count) {
  ANSWER(count, setting("CARDS", 1));
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t* card) {
  ANSWER(card, index);
}
int nvmlDeviceGetCudaComputeCapability(size_t card, int* major, int* minor) {
  *major = 9;
  ANSWER(minor, 0);
}
int nvmlDeviceGetName(size_t card, char* text, unsigned size) {
  return snprintf(text, size, "Stand-in") < 0;
}
int nvmlDeviceGetUUID(size_t card, char* text, unsigned size) {
  return snprintf(text, size, "GPU-a%zu", card) < 0;
}
int nvmlDeviceGetCurrentClocksThrottleReasons(size_t card, unsigned long long* bits) {
  ANSWER(bits, setting("THROTTLE", 0));
}
