//===- RuntimeABI.h - What generated code calls -------------------*- C -*-===//
//
// Private between the compiler and the runtime of one build: a library holds
// both halves, and exports none of these names.
//
//===----------------------------------------------------------------------===//

#ifndef TK_RUNTIMEABI_H
#define TK_RUNTIMEABI_H

#include "tk/CInterface.h"

// NOLINTBEGIN(readability-identifier-naming): these are C names.
#ifdef __cplusplus
extern "C" {
#endif

/// One thread's part in a call: the hidden first parameter of every generated
/// function.
typedef struct TkScope {
  /// Generated code tests this after a call, and returns at once if it is set.
  int32_t failed;
  /// The first iteration of the task that is running, or -1 outside a parallel
  /// loop.
  int64_t iteration;
  struct TkCall *call;
} TkScope;

/// What TkFunction's `code` and `shape_code` point to.
typedef void (*TkEntry)(TkScope *scope);
/// Runs the iterations [begin, end) of a parallel loop.
typedef void (*TkTask)(TkScope *scope, void *closure, int64_t begin,
                       int64_t end);

// Every variadic argument below is an int64_t.

void *tkrt_argument_data(TkScope *scope, int64_t argument);
int64_t tkrt_argument_size(TkScope *scope, int64_t argument, int64_t dimension);
/// Hands over a contiguous result, whose sizes follow.
void tkrt_return(TkScope *scope, int64_t result, void *data, int64_t rank, ...);

/// Allocates a buffer, whose sizes follow. If it is certain to become a result,
/// `result` says which, and it may get that output buffer; otherwise it is -1.
void *tkrt_allocate(TkScope *scope, int64_t result, int64_t elementBytes,
                    int64_t rank, ...);
void tkrt_deallocate(TkScope *scope, void *data);

/// Fails the call if recursion has nearly used up the thread's stack.
void tkrt_check_stack(TkScope *scope);

/// Fails the call. Each of the first `count` "{}" stands for the next value.
void tkrt_fail(TkScope *scope, const char *message, int64_t count, ...);

/// How a function outside of this runtime reports that it failed.
typedef struct TkReport {
  TkStatus status;
  TkError error;
} TkReport;
/// Fails the call, unless `failure` is null.
void tkrt_forward_failure(TkScope *scope, const TkReport *failure);

int64_t tkrt_concurrency(TkScope *scope);
void tkrt_parallel_for(TkScope *scope, int64_t count, TkTask task,
                       void *closure);

extern const TkApi tkrt_api;

/// Bit numbers in TkLibrary's `features`.
enum TkFeature {
#define TK_FEATURE(ID, ...) TkFeature##ID,
#include "tk/Features.def"
};

#ifdef __cplusplus
}
#endif
// NOLINTEND(readability-identifier-naming)

#endif // TK_RUNTIMEABI_H
