//===- DeviceABI.h - What generated code for a GPU calls ----------*- C -*-===//
//
// Private between the compiler and the runtime of one build, like RuntimeABI.h.
//
//===----------------------------------------------------------------------===//

#ifndef TK_DEVICEABI_H
#define TK_DEVICEABI_H

#include "tk/RuntimeABI.h"

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Host code
//===----------------------------------------------------------------------===//

/// The kernels of a library.
typedef struct TkKernels {
  /// PTX or, for the simulator, one TkSimKernel for each name and a null one.
  const void *image;
  int64_t count;
  const char *const *names;
  /// The devices that have loaded them.
  struct Device *devices;
} TkKernels;

/// What TkLibrary's `device` points to.
typedef struct TkBackend {
  TkDeviceApi api;
  /// Runs generated code with the device set up.
  void (*run)(TkScope *scope, TkEntry code);
  const struct Driver *(*openDriver)(TkError *error);
} TkBackend;

extern const TkBackend tkrt_cuda_backend, tkrt_sim_backend;

/// `parameters` points to each of the kernel's arguments.
void tkrt_cuda_launch(TkScope *scope, int64_t kernel, int64_t gridX,
                      int64_t gridY, int64_t gridZ, int64_t blockX,
                      int64_t blockY, int64_t blockZ, void **parameters);
/// Copies within the device, in stream order.
void tkrt_cuda_copy(TkScope *scope, void *to, const void *from, int64_t bytes);
/// Copies to the host, and waits for the device if only that has the bytes.
void tkrt_cuda_read(TkScope *scope, void *to, const void *from, int64_t bytes);
/// The device's copy of a global, which is made on first use.
void *tkrt_cuda_global(TkScope *scope, const void *global, int64_t bytes);

enum { TK_MAX_CHECK_VALUES = 252 };

/// Where kernels record a failed check: device memory that starts as zeros.
typedef struct TkFailure {
  /// The message of an earlier launch's failure. Kernels return at once if set.
  const char *message;
  /// The message of the lowest thread that has failed so far in this launch,
  /// the complement of its number, and a lock on `candidate` and `values`.
  const char *candidate;
  uint64_t priority, lock;
  /// One for each "{}" in the message, after their number.
  int64_t count, values[TK_MAX_CHECK_VALUES];
} TkFailure;

/// The call's record, which the runtime then reads before the call ends.
TkFailure *tkrt_cuda_failure(TkScope *scope);
/// Makes the last launch's candidate the failure.
void tkrt_cuda_commit_failure(TkScope *scope);

//===----------------------------------------------------------------------===//
// Simulated kernels
//===----------------------------------------------------------------------===//

typedef struct TkSimThread {
  /// The special registers of these names, for x, y and z.
  uint32_t tid[3], ntid[3], ctaid[3], nctaid[3];
  char *shared;
} TkSimThread;

typedef struct TkSimKernel {
  const char *name;
  void (*run)(const TkSimThread *thread, void **parameters);
  int64_t sharedBytes;
  /// The bound on a block that the kernel was compiled for.
  int64_t maxThreads;
  /// Whether it has a barrier, a shuffle or an atomic access.
  int64_t synchronizes;
} TkSimKernel;

enum TkSimAccess { TK_SIM_LOAD, TK_SIM_STORE, TK_SIM_ATOMIC };
enum TkSimShuffle { TK_SIM_BFLY, TK_SIM_DOWN, TK_SIM_IDX, TK_SIM_UP };

/// Precedes each access to memory that is not known to be the thread's own.
void tkrt_sim_access(const void *address, int64_t bytes, int64_t alignment,
                     int32_t access);
/// The same for an address that is known to be in one shared array.
void tkrt_sim_access_shared(const void *address, int64_t bytes,
                            int64_t alignment, int32_t access,
                            const void *array, int64_t arrayBytes);
/// `site` tells the instructions of a kernel apart.
void tkrt_sim_barrier(int32_t site);
/// shfl.sync, with its predicate in bit 32 of the result.
uint64_t tkrt_sim_shuffle(int32_t site, int32_t mode, uint32_t members,
                          uint32_t value, uint32_t offset, uint32_t bounds);

#ifdef __cplusplus
}
#endif

#endif // TK_DEVICEABI_H
