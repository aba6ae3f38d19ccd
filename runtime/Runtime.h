//===- Runtime.h - What the runtime's files share -----------------*- C -*-===//

#ifndef TK_RUNTIME_RUNTIME_H
#define TK_RUNTIME_RUNTIME_H

#include "tk/RuntimeABI.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { kCacheLine = 64 };

/// The header in front of each allocation.
typedef struct Block {
  _Alignas(kCacheLine) struct Block *previous;
  struct Block *next;
  /// The header included.
  size_t bytes;
} Block;

typedef struct TkCall {
  const TkFunction *function;
  const DLTensor *const *arguments;
  const DLTensor *const *outputs;
  DLManagedTensor **results;
  /// Set if the call only asks for result shapes.
  int64_t *const *shapes;
  TkContext context;
  size_t threads;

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
/// Fails a running call, unless an earlier iteration already has.
void tkrt_abandon(TkScope *scope, TkStatus status, const TkError *error);

//===----------------------------------------------------------------------===//
// Tensors.c
//===----------------------------------------------------------------------===//

static inline char *dataOf(const DLTensor *tensor) {
  return tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
}

static inline const DLTensor *outputOf(const TkCall *call, int64_t result) {
  return call->outputs ? call->outputs[result] : NULL;
}

/// The size of a buffer, or -1 if a size is negative or the product overflows.
int64_t tkrt_count_bytes(int64_t elementBytes, int64_t rank,
                         const int64_t *shape);
int64_t tkrt_tensor_bytes(const DLTensor *tensor);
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
// The default context: Allocator.c and ThreadPool.c
//===----------------------------------------------------------------------===//

void *tkrt_default_allocate(void *allocator, size_t bytes);
void tkrt_default_deallocate(void *allocator, void *memory, size_t bytes);

enum { kMaxThreads = 1024 };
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
