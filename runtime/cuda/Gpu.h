//===- Gpu.h - What the files of the GPU runtime share ------------*- C -*-===//
//
// A function here that returns false or null has failed the call.
//
//===----------------------------------------------------------------------===//

#ifndef TK_RUNTIME_CUDA_GPU_H
#define TK_RUNTIME_CUDA_GPU_H

#include "../Runtime.h"
#include "Driver.h"

/// A stretch of device memory.
typedef struct Buffer {
  struct Buffer *next;
  char *data;
  size_t bytes;
  /// The host memory that it was copied from, if any, and whether kernels may
  /// since have made the two differ.
  const void *original;
  bool isWritable;
  /// Whether the call frees it when it ends.
  bool isOwned;
  /// The result that the host allocated it for, if any.
  const TkType *result;
} Buffer;

typedef struct Function {
  CUfunction handle;
  /// The dynamic shared memory that the driver has been told to allow.
  unsigned sharedBytes;
} Function;

/// One device, as one library uses it. It lasts as long as the process.
typedef struct Device {
  struct Device *next;
  const Driver *driver;
  DLDevice place;
  CUcontext context;
  bool hasPools;
  /// Guards what follows.
  pthread_mutex_t lock;
  Buffer *globals;
  /// Results that were deleted while their stream was being captured.
  struct Allocation *postponed;
  /// Those that were destroyed, for reuse.
  TkDeferred *spareDeferred;
  CUmodule module;
  bool hasFunctions;
  Function functions[];
} Device;

/// One call's use of a device.
typedef struct Gpu {
  TkScope *scope;
  Device *device;
  const Driver *driver;
  CUstream stream;
  /// All device memory that the call knows, globals apart.
  Buffer *buffers;
  /// Null until a kernel needs it.
  TkFailure *failure;
  int64_t numCheckingLaunches;
  /// Whether the stream is being captured in a graph.
  bool isCapturing;
  /// Whether results stay on the device.
  bool hasDeviceTensors;
  /// Whether the stream may still be reading the host's memory.
  bool isUploading;
  /// Whether a kernel may have recorded a failure that has not been read.
  bool mayHaveFailed;
} Gpu;

struct TkDeferred {
  Device *device;
  TkFailure *failure;
  TkDeferred *nextSpare;
};

_Static_assert(offsetof(TkDeferred, device) == 0 &&
                   offsetof(TkDeferred, failure) == 8 &&
                   offsetof(Device, place) == 16,
               "calls read these in a TkDeferred of any release");

static inline CUdeviceptr addressOf(const void *data) {
  return (uintptr_t)data;
}

static inline void *toPointer(CUdeviceptr address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

//===----------------------------------------------------------------------===//
// Device.c
//===----------------------------------------------------------------------===//

/// The status for `result`, with the message "cannot WHAT: the driver's text".
TkStatus tkrt_cuda_explain(const Driver *driver, CUresult result,
                           const char *what, TkError *error);
bool tkrt_cuda_succeeded(Gpu *gpu, CUresult result, const char *what);

/// A negative `ordinal` means the thread's current device, or else the first.
TkStatus tkrt_cuda_open(const TkLibrary *library, int32_t ordinal,
                        Device **device, TkError *error);
/// Makes the device's context current, and relaxes the thread's capture mode,
/// which would forbid allocating and waiting while any stream is being
/// captured. `leave` undoes both, and passes on the `status` of what was done
/// in between.
TkStatus tkrt_cuda_enter(const Device *device, CUstreamCaptureMode *hostMode,
                         TkError *error);
TkStatus tkrt_cuda_leave(const Device *device, CUstreamCaptureMode hostMode,
                         TkStatus status, TkError *error);
CUresult tkrt_cuda_is_capturing(const Driver *driver, CUstream stream,
                                bool *isCapturing);
/// Loads the kernels, unless the device already has them.
bool tkrt_cuda_load(Gpu *gpu, const TkKernels *kernels);

//===----------------------------------------------------------------------===//
// Pool.c
//===----------------------------------------------------------------------===//

/// Device memory, taken and freed in the order of the call's stream.
void *tkrt_cuda_take(Gpu *gpu, size_t bytes);
void tkrt_cuda_free(Gpu *gpu, void *data);
/// Takes `buffer` out of the call's ownership, for a result.
bool tkrt_cuda_disown(Gpu *gpu, Buffer *buffer, Owner *owner);
/// Frees the results of the call's stream that a capture kept from being freed.
void tkrt_cuda_free_postponed(Gpu *gpu);

//===----------------------------------------------------------------------===//
// Buffers.c
//===----------------------------------------------------------------------===//

Buffer *tkrt_cuda_allocate(Gpu *gpu, size_t bytes);
/// Adds the caller's device memory to the call's buffers.
Buffer *tkrt_cuda_borrow(Gpu *gpu, void *data, size_t bytes);
/// Drops `buffer` from the call, and frees it if the call owns it.
void tkrt_cuda_release(Gpu *gpu, Buffer *buffer);
/// The buffer or global that holds `address`; null, and no failure, if that is
/// host memory.
Buffer *tkrt_cuda_find(Gpu *gpu, const void *address);

//===----------------------------------------------------------------------===//
// Transfers.c
//===----------------------------------------------------------------------===//

extern const DeviceMemory tkrt_cuda_memory;
bool tkrt_cuda_upload(Gpu *gpu, void *to, const void *from, size_t bytes);
/// Copies back the donated arguments that came from host memory.
void tkrt_cuda_return_donors(Gpu *gpu);

//===----------------------------------------------------------------------===//
// Failures.c
//===----------------------------------------------------------------------===//

/// Fails the call if it is being captured in a graph, which cannot wait.
bool tkrt_cuda_may_wait(Gpu *gpu, const char *reason);
/// Waits for the stream, and takes on any failure that a kernel has recorded.
bool tkrt_cuda_wait(Gpu *gpu, const char *reason);
/// Ends a call whose failure, if it is deferred, must stop later calls.
void tkrt_cuda_defer_failure(Gpu *gpu);

TkStatus tkrt_cuda_create_deferred(const TkLibrary *library, int32_t ordinal,
                                   TkDeferred **deferred, TkError *error);
TkStatus tkrt_cuda_wait_deferred(TkDeferred *deferred, void *stream,
                                 TkError *error);
TkStatus tkrt_cuda_destroy_deferred(TkDeferred *deferred, TkError *error);

//===----------------------------------------------------------------------===//
// Offload.c
//===----------------------------------------------------------------------===//

void tkrt_cuda_run(TkScope *scope, TkEntry code);

/// A TkBackend for tensors of `DEVICE_TYPE`.
#define TK_GPU_BACKEND(DEVICE_TYPE, OPEN_DRIVER)                               \
  {{DEVICE_TYPE, tkrt_cuda_create_deferred, tkrt_cuda_wait_deferred,           \
    tkrt_cuda_destroy_deferred},                                               \
   tkrt_cuda_run,                                                              \
   OPEN_DRIVER}

#endif // TK_RUNTIME_CUDA_GPU_H
