/* Stands in for the driver's NVML, which CI does not have. STAND_IN_GPUS lists architectures ("90,86"), or
   is "hang" or "mismatch". STAND_IN_CUDA is the driver's CUDA version (13000). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int architectures[16];
static unsigned count;

int nvmlInit_v2(void) {
  char* list = strdup(getenv("STAND_IN_GPUS"));
  if (strcmp(list, "hang") == 0) {
    sleep(1000);
  }
  if (strcmp(list, "mismatch") == 0) {
    return 18;
  }
  count = 0;
  for (char* entry = strtok(list, ","); entry != NULL; entry = strtok(NULL, ",")) {
    architectures[count++] = atoi(entry);
  }
  return 0;
}

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  return snprintf(text, size, "580.65.06") < 0;
}

int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  *version = getenv("STAND_IN_CUDA") != NULL ? atoi(getenv("STAND_IN_CUDA")) : 13000;
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* result) {
  *result = count;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, int** device) {
  *device = &architectures[index];
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(int* device, int* major, int* minor) {
  *major = *device / 10;
  *minor = *device % 10;
  return 0;
}

int nvmlDeviceGetName(int* device, char* text, unsigned size) {
  return snprintf(text, size, "Card %d", *device) < 0;
}

int nvmlDeviceGetUUID(int* device, char* text, unsigned size) {
  return snprintf(text, size, "GPU-%d", (int)(device - architectures)) < 0;
}

/* With STAND_IN_AILING set: throttled by heat, on 4 of 16 lanes, shared, and with memory errors. */
static int ailing(void) {
  return getenv("STAND_IN_AILING") != NULL;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(int* device, unsigned long long* reasons) {
  *reasons = ailing() ? 0x40 : 0;
  return 0;
}

int nvmlDeviceGetCurrPcieLinkWidth(int* device, unsigned* lanes) {
  *lanes = ailing() ? 4 : 16;
  return 0;
}

int nvmlDeviceGetMaxPcieLinkWidth(int* device, unsigned* lanes) {
  *lanes = 16;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(int* device, unsigned* processes, void* list) {
  *processes = ailing() ? 2 : 1;
  return 7;
}

int nvmlDeviceGetTotalEccErrors(int* device, int type, int counter, unsigned long long* errors) {
  *errors = ailing() ? 3 : 0;
  return 0;
}
