// Stands in for NVIDIA's driver. It logs each call, can fail any one of them,
// aborts on what cuda.h forbids, and runs no kernel.

#include "libcuda.h"

#include "cuda/Driver.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

StandIn standIn = {.hasPools = 1};

enum { kCaptureImplicit = 906 };

/// The header of an allocation.
typedef struct Origin {
  _Alignas(16) enum { kPlain, kPool, kGraph } kind;
} Origin;

static CUstreamCaptureMode threadMode;
/// A handle is an ordinal plus one.
static uintptr_t context;

void note(const char *name, uintptr_t stream) {
  char *end = strchr(standIn.calls, 0);
  size_t room = sizeof standIn.calls - (end - standIn.calls);
  snprintf(end, room, stream ? "%s@%zx " : "%s ", name, (size_t)stream);
}

#define FORBID(CONDITION)                                                      \
  if (CONDITION)                                                               \
  fprintf(stderr, "%s is illegal if %s\n", __func__, #CONDITION), abort()

#define LOG_AS(STREAM)                                                         \
  note(__func__, (uintptr_t)(STREAM));                                         \
  if (--standIn.countdown == 0)                                                \
  return standIn.failure

#define LOG() LOG_AS(0)

static int isCaptured(CUstream stream) {
  return stream && (uintptr_t)stream == standIn.captured;
}

/// The default stream waits for every blocking one.
static int joinsCapture(CUstream stream) {
  return !stream && standIn.captured && standIn.isCaptureBlocking;
}

#define LOG_ON(STREAM)                                                         \
  FORBID(!standIn.contexts);                                                   \
  FORBID(joinsCapture(STREAM));                                                \
  FORBID((STREAM) && (uintptr_t)(STREAM) == standIn.destroyed);                \
  LOG_AS(STREAM)

/// What a capture does not record needs the relaxed mode while there is one.
#define UNSAFE() FORBID(standIn.captured &&threadMode != kCaptureModeRelaxed)

#define TK_DRIVER_FUNCTION(FIELD, SYMBOL, PARAMETERS)                          \
  CUresult SYMBOL PARAMETERS;
#include "cuda/Driver.def"

CUresult cuInit(unsigned flags) {
  LOG();
  return 0;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  *text = "as the test asked";
  return 0;
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  LOG();
  *device = ordinal;
  return 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name,
                              CUdevice device) {
  FORBID(name != kDeviceHasPools);
  LOG();
  *value = standIn.hasPools;
  return 0;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  LOG();
  return kCudaInvalidContext;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  LOG();
  *context = (CUcontext)(uintptr_t)(device + 1);
  return 0;
}

CUresult cuCtxPushCurrent_v2(CUcontext pushed) {
  LOG();
  context = (uintptr_t)pushed;
  ++standIn.contexts;
  return 0;
}

CUresult cuCtxPopCurrent_v2(CUcontext *popped) {
  FORBID(--standIn.contexts == 0 && threadMode == kCaptureModeRelaxed);
  LOG();
  return 0;
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  UNSAFE();
  LOG();
  *module = (CUmodule)image;
  return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  LOG();
  *function = (CUfunction)strstr((const char *)module, name);
  return *function ? 0 : kCudaNotFound;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **parameters, void **extra) {
  LOG_ON(stream);
  standIn.lastDevice = (int)context - 1;
  return 0;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute name,
                            int value) {
  LOG();
  return 0;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static CUdeviceptr allocate(size_t bytes, Origin origin) {
  Origin *header = calloc(sizeof(Origin) + bytes, 1);
  *header = origin;
  ++standIn.allocations;
  return (uintptr_t)(header + 1);
}

static Origin deallocate(CUdeviceptr data) {
  Origin *header = (Origin *)data - 1, origin = *header;
  --standIn.allocations;
  free(header);
  return origin;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  FORBID(!standIn.hasPools);
  UNSAFE();
  LOG();
  *pool = (CUmemoryPool)(uintptr_t)(properties->ordinal + 1);
  return 0;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  LOG();
  return 0;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute name,
                               void *value) {
  LOG();
  return 0;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *data, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  FORBID(!standIn.hasPools || (uintptr_t)pool != context);
  if (!isCaptured(stream))
    UNSAFE();
  LOG_ON(stream);
  *data = allocate(bytes, (Origin){isCaptured(stream) ? kGraph : kPool});
  return 0;
}

CUresult cuMemFreeAsync(CUdeviceptr data, CUstream stream) {
  Origin origin = deallocate(data);
  FORBID(origin.kind == kPlain);
  FORBID(isCaptured(stream) && origin.kind != kGraph);
  if (!isCaptured(stream))
    UNSAFE();
  LOG_ON(stream);
  return 0;
}

CUresult cuMemAlloc_v2(CUdeviceptr *data, size_t bytes) {
  UNSAFE();
  LOG();
  *data = allocate(bytes, (Origin){kPlain});
  return 0;
}

CUresult cuMemFree_v2(CUdeviceptr data) {
  deallocate(data);
  UNSAFE();
  LOG();
  return 0;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes,
                         CUstream stream) {
  LOG_ON(stream);
  memset((void *)to, byte, bytes);
  return 0;
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                              CUstream stream) {
  LOG_ON(stream);
  memcpy((void *)to, (void *)from, bytes);
  return 0;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes,
                              CUstream stream) {
  FORBID(isCaptured(stream));
  LOG_ON(stream);
  memcpy((void *)to, from, bytes);
  return 0;
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes,
                              CUstream stream) {
  FORBID(isCaptured(stream));
  LOG_ON(stream);
  memcpy(to, (void *)from, bytes);
  return 0;
}

//===----------------------------------------------------------------------===//
// Streams
//===----------------------------------------------------------------------===//

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  FORBID(flags != kStreamNonBlocking);
  LOG();
  *stream = (CUstream)kCreatedStream;
  return 0;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  LOG_ON(stream);
  return 0;
}

/// A failure leaves the thread in the default mode.
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode previous = threadMode;
  threadMode = 0;
  LOG();
  threadMode = *mode;
  *mode = previous;
  return 0;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  if (joinsCapture(stream))
    return kCaptureImplicit;
  LOG_ON(stream);
  *status = isCaptured(stream);
  return 0;
}

CUresult cuStreamSynchronize(CUstream stream) {
  FORBID(isCaptured(stream));
  UNSAFE();
  LOG_ON(stream);
  return 0;
}
