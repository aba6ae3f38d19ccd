// Stands in for NVIDIA's driver, and hands each launch to driver.py. The
// functions that are not here are linked to `succeed`.

#include "cuda/Driver.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Function {
  const char *ptx, *name;
} Function;

/// Device memory, which is given out in order and never reused.
char *memory;
size_t usedBytes, memoryBytes;
/// Whether memory is left alone.
size_t isDry;
CUresult (*runKernel)(const Function *function, unsigned blocks,
                      unsigned blockSize, unsigned clusterSize,
                      unsigned sharedBytes, void **parameters);

CUresult cuGetErrorString(CUresult result, const char **text) {
  *text = "the machine code did not run";
  return 0;
}

/// The runtime asks only whether there are memory pools.
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name,
                              CUdevice device) {
  *value = 1;
  return 0;
}

CUresult cuCtxGetDevice(CUdevice *device) { return kCudaInvalidContext; }

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  *status = kStreamNotCapturing;
  return 0;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  *module = (CUmodule)image;
  return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  Function *loaded = malloc(sizeof(Function));
  if (!loaded)
    return kCudaOutOfMemory;
  *loaded = (Function){(const char *)module, name};
  *function = (CUfunction)loaded;
  return 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **parameters, void **extra) {
  return runKernel((const Function *)function, gridX, blockX, 1, sharedBytes,
                   parameters);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **parameters, void **extra) {
  return runKernel((const Function *)function, config->grid[0],
                   config->block[0], config->attributes->value.clusterDim[0],
                   config->sharedBytes, parameters);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes,
                         CUstream stream) {
  if (!isDry)
    memset((void *)to, byte, bytes);
  return 0;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *data, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  if (!isDry && bytes > memoryBytes - usedBytes)
    return kCudaOutOfMemory;
  *data = (uintptr_t)memory + usedBytes;
  usedBytes += (bytes + 255) / 256 * 256;
  return cuMemsetD8Async(*data, 0xFF, bytes, stream);
}

#define COPY(NAME, TO, FROM)                                                   \
  CUresult NAME(TO to, FROM from, size_t bytes, CUstream stream) {             \
    if (!isDry)                                                                \
      memcpy((void *)to, (const void *)from, bytes);                           \
    return 0;                                                                  \
  }
COPY(cuMemcpyDtoDAsync_v2, CUdeviceptr, CUdeviceptr)
COPY(cuMemcpyHtoDAsync_v2, CUdeviceptr, const void *)
COPY(cuMemcpyDtoHAsync_v2, void *, CUdeviceptr)

CUresult succeed(void) { return 0; }
