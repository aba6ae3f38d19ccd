//===- Runtime.h - What the runtime's files share -----------------*- C -*-===//

#ifndef TK_RUNTIME_RUNTIME_H
#define TK_RUNTIME_RUNTIME_H

#include "Ranges.h"
#include "tk/DeviceABI.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>

/// The header in front of each allocation.
typedef struct Block {
  _Alignas(kCacheLine) struct Block *previous;
  struct Block *next;
  /// The header included.
  size_t bytes;
} Block;

/// Where the buffers of a call are, if not in host memory.
typedef struct DeviceMemory {
  void *(*argument)(TkScope *scope, int64_t argument);
  /// `result` is as for `tkrt_allocate`.
  void *(*allocate)(TkScope *scope, int64_t result, int64_t bytes, int32_t rank,
                    int64_t *shape);
  void (*deallocate)(TkScope *scope, void *data);
  /// Takes the place of `tkrt_deliver`.
  void (*deliver)(TkScope *scope, int64_t result, DLTensor value);
} DeviceMemory;

static inline const TkBackend *backendOf(const TkLibrary *library) {
  return (const TkBackend *)library->device;
}

typedef struct TkCall {
  const TkFunction *function;
  const DLTensor *const *arguments;
  const DLTensor *const *outputs;
  DLManagedTensor **results;
  /// Set if the call only asks for result shapes.
  int64_t *const *shapes;
  TkContext context;
  size_t threads;
  /// Both null unless the library has a backend.
  const DeviceMemory *deviceMemory;
  struct Gpu *gpu;

  /// Guards `blocks` and the failure.
  pthread_mutex_t lock;
  /// What is live, and so must be freed when the call ends.
  Block *blocks;
  TkStatus status;
  TkError *error;
  _Atomic int64_t failedIteration;
} TkCall;

//===----------------------------------------------------------------------===//
// Errors.c
//===----------------------------------------------------------------------===//

#define TK_PRINTF(position)                                                    \
  __attribute__((format(printf, position, (position) + 1)))

/// Add to a message, as far as it has room.
TK_PRINTF(2) void tkrt_append(TkError *text, const char *format, ...);
void tkrt_append_type(TkError *text, DLDataType dtype, int32_t rank,
                      const int64_t *shape);
/// Sets the message, and returns `status`.
TK_PRINTF(3)
TkStatus tkrt_report(TkError *error, TkStatus status, const char *format, ...);
/// Sets the message. Each of the first `count` "{}" stands for the next value.
void tkrt_format_check(TkError *error, const char *message, int64_t count,
                       const int64_t *values);
/// Fails a running call, unless an earlier iteration already has.
void tkrt_abandon(TkScope *scope, TkStatus status, const TkError *error);

//===----------------------------------------------------------------------===//
// Tensors.c
//===----------------------------------------------------------------------===//

static inline char *dataOf(const DLTensor *tensor) {
  return tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
}

static inline bool isInHostMemory(const DLTensor *tensor) {
  return tensor->device.device_type == kDLCPU ||
         tensor->device.device_type == kDLCUDAHost;
}

/// Every GPU can reach managed memory, whatever its `device_id`.
static inline bool isManaged(const DLTensor *tensor) {
  return tensor->device.device_type == kDLCUDAManaged;
}

static inline const DLTensor *outputOf(const TkCall *call, int64_t result) {
  return call->outputs ? call->outputs[result] : NULL;
}

/// The size of a buffer, or -1 if a size is negative or the product overflows.
int64_t tkrt_count_bytes(int64_t elementBytes, int64_t rank,
                         const int64_t *shape);
int64_t tkrt_tensor_bytes(const DLTensor *tensor);
/// A call's tensors are numbered with the arguments first, then the outputs.
/// Null for an output buffer that was not given.
const DLTensor *tkrt_tensor_at(const TkCall *call, uint32_t position);
/// Checks the arguments and output buffers against the function's signature.
TkStatus tkrt_validate(const TkCall *call);

//===----------------------------------------------------------------------===//
// Memory.c
//===----------------------------------------------------------------------===//

/// Allocates for the rest of the call, or fails it.
void *tkrt_allocate_bytes(TkScope *scope, int64_t bytes);
/// Takes the live allocation at `data`, if there is one, out of the call.
Block *tkrt_adopt(TkCall *call, const void *data);
void tkrt_free_live_blocks(TkCall *call);

//===----------------------------------------------------------------------===//
// Results.c
//===----------------------------------------------------------------------===//

/// What a result's deleter calls; nothing if `deallocate` is null.
typedef struct Owner {
  void (*deallocate)(void *allocator, void *memory, size_t bytes);
  void *allocator, *memory;
  size_t bytes;
} Owner;

/// Makes `value`, which is in host memory, the result `index` of the call.
void tkrt_deliver(TkScope *scope, int64_t index, DLTensor value);
/// Gives the caller a tensor that refers to the data of `value`.
void tkrt_hand_over(TkScope *scope, int64_t index, DLTensor value, Owner owner);
/// Fails the call unless the output buffer `index` has the shape of `value`.
bool tkrt_fits_output(TkScope *scope, int64_t index, const DLTensor *value);
/// Whether `value` is the whole of a donated argument that no result has yet.
bool tkrt_claims_donation(const TkCall *call, int64_t index,
                          const DLTensor *value);

//===----------------------------------------------------------------------===//
// The default context: Allocator.c, Quota.c and ThreadPool.c
//===----------------------------------------------------------------------===//

void *tkrt_default_allocate(void *allocator, size_t bytes);
void tkrt_default_deallocate(void *allocator, void *memory, size_t bytes);

/// How many processors this process may keep busy, rounded down but at least 1.
/// SIZE_MAX if it has no quota.
size_t tkrt_processor_quota(void);

/// 0 if TK_NUM_THREADS is not a number from 1 to kMaxThreads.
size_t tkrt_default_num_threads(void *pool);
void tkrt_default_parallel_for(void *pool, size_t count,
                               void (*task)(void *, size_t), void *closure);

//===----------------------------------------------------------------------===//
// Processor.c
//===----------------------------------------------------------------------===//

TkStatus tkrt_check_processor(const TkLibrary *library, TkError *error);

/// Generated code runs between these two, on every thread. They make it round
/// to nearest and keep subnormals whatever the host has set, and publish its
/// streaming stores.
uint64_t tkrt_enter_code(void);
void tkrt_leave_code(uint64_t hostMode);

#endif // TK_RUNTIME_RUNTIME_H
