//===- Driver.h - All that the runtime asks of a GPU --------------*- C -*-===//
//
// libcuda fills this table, and so does the simulator.
//
//===----------------------------------------------------------------------===//

#ifndef TK_RUNTIME_CUDA_DRIVER_H
#define TK_RUNTIME_CUDA_DRIVER_H

#include <stddef.h>

// These agree with cuda.h, so that building needs no toolkit.
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUfunc_st *CUfunction;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;

typedef struct LaunchAttribute {
  unsigned id;
  union {
    _Alignas(8) char pad[64];
    unsigned clusterDim[3];
  } value;
} LaunchAttribute;

typedef struct LaunchConfig {
  unsigned grid[3], block[3], sharedBytes;
  CUstream stream;
  const LaunchAttribute *attributes;
  unsigned numAttributes;
} LaunchConfig;

typedef struct PoolProperties {
  unsigned allocationType, handleTypes, locationType;
  int ordinal;
  _Alignas(8) char zeros[72];
} PoolProperties;

#ifndef CUDA_VERSION
typedef unsigned CUdevice_attribute, CUfunction_attribute, CUjit_option,
    CUmemPool_attribute, CUresult, CUstreamCaptureMode, CUstreamCaptureStatus;
typedef LaunchConfig CUlaunchConfig;
typedef PoolProperties CUmemPoolProps;
#endif

enum {
  kCudaInvalidValue = 1,
  kCudaOutOfMemory = 2,
  kCudaInvalidDevice = 101,
  kCudaInvalidContext = 201,
  kCudaNotFound = 500,
  kCudaLaunchFailed = 719,
  kCudaNotSupported = 801,

  kAllocationPinned = 1,
  kCaptureModeRelaxed = 2,
  kDeviceHasPools = 115,
  kFunctionMaxDynamicSharedBytes = 8,
  kJitErrorLog = 5,
  kJitErrorLogBytes = 6,
  kLaunchClusterSize = 4,
  kLocationDevice = 1,
  kPoolReleaseThreshold = 4,
  kStreamNonBlocking = 1,
  kStreamNotCapturing = 0,
};

typedef struct Driver {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define TK_DRIVER_FUNCTION(FIELD, SYMBOL, PARAMETERS)                          \
  CUresult(*FIELD) PARAMETERS;
#include "Driver.def"
  // NOLINTEND(bugprone-macro-parentheses)

  /// Tell the simulator of device memory that it did not allocate, for the
  /// length of a call. Null for a real device.
  CUresult (*borrow)(CUdeviceptr data, size_t bytes);
  void (*giveBack)(CUdeviceptr data, size_t bytes);
} Driver;

#endif // TK_RUNTIME_CUDA_DRIVER_H
