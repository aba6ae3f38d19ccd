//===- Parallel.c - Parallel loops, on whichever pool the call has --------===//

#include "Runtime.h"

/// Loops with more iterations than this for each thread hand them out in runs.
enum { kChunksPerThread = 128 };

typedef struct Loop {
  TkCall *call;
  TkTask task;
  void *closure;
  int64_t count, chunkSize;
} Loop;

static void runChunk(void *closure, size_t chunk) {
  const Loop *loop = closure;
  int64_t begin = (int64_t)chunk * loop->chunkSize;
  // Earlier chunks still run, so that the same failure is always reported.
  if (begin >
      atomic_load_explicit(&loop->call->failedIteration, memory_order_relaxed))
    return;
  int64_t end = loop->count - begin < loop->chunkSize ? loop->count
                                                      : begin + loop->chunkSize;
  uint64_t hostMode = tkrt_enter_code();
  loop->task(&(TkScope){.iteration = begin, .call = loop->call}, loop->closure,
             begin, end);
  tkrt_leave_code(hostMode);
}

/// A loop within a task runs on the thread of that task.
static bool isInTask(const TkScope *scope) { return scope->iteration >= 0; }

int64_t tkrt_concurrency(TkScope *scope) {
  return isInTask(scope) ? 1 : (int64_t)scope->call->threads;
}

void tkrt_parallel_for(TkScope *scope, int64_t count, TkTask task,
                       void *closure) {
  TkCall *call = scope->call;
  if (count <= 1 || call->threads == 1 || isInTask(scope)) {
    task(scope, closure, 0, count);
    return;
  }
  int64_t chunkSize =
      (count - 1) / (kChunksPerThread * (int64_t)call->threads) + 1;
  Loop loop = {call, task, closure, count, chunkSize};
  call->context.parallel_for(call->context.pool, (count - 1) / chunkSize + 1,
                             runChunk, &loop);
  scope->failed = call->status != TK_OK;
}
