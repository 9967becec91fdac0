// A libcuda whose device memory is host memory. It checks how it is called, and runs no kernel: a
// launch copies out its dimensions and parameters for the test to look at.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_IMAGE = 200, NO_CONTEXT = 201, NOT_READY = 600 };
enum { MEMORY_BYTES = 1 << 24, MOST_PARAMETERS = 16, PARAMETER_BYTES = 16 };
typedef void *Handle;

static int live, busy, fault, parameter_count, clock_ms;
static Handle current;
static struct { unsigned dimensions[6]; char parameters[MOST_PARAMETERS][PARAMETER_BYTES]; } launch;

#define ENTER if (!current) return NO_CONTEXT; if (fault) return fault
static int create(Handle *out, size_t bytes) { *out = calloc(1, bytes); live++; return 0; }
static int destroy(Handle handle) { free(handle); live--; return 0; }
static int query(void) { ENTER; return busy > 0 && busy-- ? NOT_READY : 0; }

int mockLive(void) { return live; }
void mockSet(int polls, int status, int parameters) { busy = polls; fault = status; parameter_count = parameters; }
void mockLaunch(void *out) { memcpy(out, &launch, sizeof launch); }
void mockRead(void *out, uint64_t address, size_t bytes) { memcpy(out, (void *)address, bytes); }

int cuInit(unsigned flags) { return flags ? INVALID_VALUE : 0; }
// NVRTC looks for the driver, to use its cache of compiled code.
int cuGetExportTable(void **out, void *id) { return INVALID_VALUE; }
int cuDriverGetVersion(int *out) { *out = 13000; return 0; }
int cuGetErrorName(int status, const char **out) { *out = "CUDA_ERROR_MOCK"; return 0; }
int cuGetErrorString(int status, const char **out) { *out = "mock failure"; return 0; }
int cuDeviceGetCount(int *out) { *out = 1; return 0; }
int cuDeviceGet(int *out, int ordinal) { *out = ordinal; return 0; }
int cuDeviceGetName(char *out, int length, int device) { strncpy(out, "Mock H100", length); return 0; }
int cuDeviceTotalMem_v2(size_t *out, int device) { *out = MEMORY_BYTES; return 0; }
int cuDeviceGetAttribute(int *out, int id, int device) {
  static const int values[] = {0, 1024, 1024, 1024, 64, 2147483647, 65535, 65535, 49152, 65536, 32};
  *out = id <= 10 ? values[id] : id == 75 ? 9 : id == 97 ? 232448 : id == 115;
  return 0;
}
int cuDevicePrimaryCtxRetain(Handle *out, int device) { *out = &live; live++; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { live--; current = 0; return 0; }
int cuCtxSetCurrent(Handle context) { current = context; return context == &live ? 0 : INVALID_VALUE; }
int cuStreamCreate(Handle *out, unsigned flags) { ENTER; return create(out, 1); }
int cuStreamQuery(Handle stream) { ENTER; return busy ? NOT_READY : 0; }
int cuStreamSynchronize(Handle stream) { ENTER; busy = 0; return 0; }
int cuStreamDestroy_v2(Handle stream) { return destroy(stream); }
int cuEventCreate(Handle *out, unsigned flags) { ENTER; return create(out, sizeof(int)); }
int cuEventRecord(int *event, Handle stream) { ENTER; *event = clock_ms; return 0; }
int cuEventQuery(Handle event) { return query(); }
int cuEventElapsedTime(float *out, int *start, int *end) { ENTER; *out = *end - *start; return 0; }
int cuEventDestroy_v2(Handle event) { return destroy(event); }
int cuMemPoolCreate(Handle *out, int *properties) {
  ENTER;
  return properties[0] == 1 && properties[2] == 1 ? create(out, 1) : INVALID_VALUE;
}
int cuMemPoolSetAttribute(Handle pool, int id, void *value) { return id == 4 ? 0 : INVALID_VALUE; }
int cuMemPoolTrimTo(Handle pool, size_t bytes) { return 0; }
int cuMemPoolDestroy(Handle pool) { return destroy(pool); }
int cuMemAllocFromPoolAsync(Handle *out, size_t bytes, Handle pool, Handle stream) {
  ENTER;
  if (bytes == 0 || bytes > MEMORY_BYTES) return bytes ? OUT_OF_MEMORY : INVALID_VALUE;
  create(out, bytes);
  memset(*out, 0xcd, bytes);
  return 0;
}
int cuMemFreeAsync(Handle address, Handle stream) { return destroy(address); }
int cuMemGetInfo_v2(size_t *left, size_t *total) { *left = *total = MEMORY_BYTES; return 0; }
int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, Handle stream) { ENTER; memset(to, value, bytes); return 0; }
int cuMemcpyDtoH_v2(void *to, void *from, size_t bytes) { ENTER; memcpy(to, from, bytes); return 0; }
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, Handle stream) { return cuMemcpyDtoH_v2(to, from, bytes); }
int cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes, Handle stream) { return cuMemcpyDtoH_v2(to, from, bytes); }
int cuModuleLoadData(Handle *out, const char *image) { ENTER; return memcmp(image, "\177ELF", 4) ? INVALID_IMAGE : create(out, 1); }
static int allowed_shared;
int cuModuleGetFunction(Handle *out, Handle module, const char *name) { allowed_shared = 0; *out = module; return strstr(name, "_kernel") ? 0 : INVALID_VALUE; }
int cuFuncSetAttribute(Handle kernel, int id, int value) { ENTER; allowed_shared = value; return id == 8 && value <= 232448 ? 0 : INVALID_VALUE; }
int cuModuleUnload(Handle module) { return destroy(module); }
int cuLaunchKernel(Handle kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, Handle stream, void **parameters, void **extra) {
  ENTER;
  if (shared != allowed_shared || extra || !stream) return INVALID_VALUE;
  memcpy(launch.dimensions, (unsigned[]){gx, gy, gz, bx, by, bz}, sizeof launch.dimensions);
  for (int i = 0; i < parameter_count; i++) memcpy(launch.parameters[i], parameters[i], PARAMETER_BYTES);
  clock_ms += 3;
  return 0;
}
