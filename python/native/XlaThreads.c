//===- XlaThreads.c - Parallel loops on XLA's thread pool -----------------===//
//
// XLA may call a handler on one of the pool's own threads, while all others are
// in handlers too. So the caller works, and never waits for a helper that has
// not begun. One that begins late finds no task left.
//
//===----------------------------------------------------------------------===//

#include "Ranges.h"
#include "Xla.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

/// Outlives its loop, until the last helper has come.
typedef struct Job {
  SharedLoop loop;
  _Atomic size_t references, arrivals, workingHelpers;
  TaskRange ranges[];
} Job;

static void release(Job *job) {
  if (--job->references == 0)
    free(job);
}

static void help(void *closure) {
  Job *job = closure;
  ++job->workingHelpers;
  runTasks(&job->loop, ++job->arrivals);
  --job->workingHelpers;
  release(job);
}

/// Drops the error: without XLA's help, the caller does all the work.
static bool failed(const XlaCall *call, XlaError *error) {
  if (error)
    call->api->destroyError(&XLA_STRUCT(XlaOldError, error));
  return error != NULL;
}

static size_t countThreads(void *pool) {
  const XlaCall *call = pool;
  int64_t count = 0;
  XlaThreadCount query = XLA_STRUCT(XlaThreadCount, call->context, &count);
  if (failed(call, call->api->countThreads(&query)) || count < 1)
    return 1;
  return count;
}

static void parallelFor(void *pool, size_t count, void (*task)(void *, size_t),
                        void *closure) {
  const XlaCall *call = pool;
  size_t threads = countThreads(pool);
  if (threads > count)
    threads = count;
  Job *job =
      aligned_alloc(kCacheLine, sizeof(Job) + threads * sizeof(TaskRange));
  if (!job) {
    for (size_t i = 0; i < count; ++i)
      task(closure, i);
    return;
  }

  *job = (Job){.references = 1};
  job->loop = divideTasks(job->ranges, threads, count, task, closure);
  for (size_t i = 1; i < threads; ++i) {
    ++job->references;
    XlaTask helper = XLA_STRUCT(XlaTask, call->context, help, job);
    if (failed(call, call->api->schedule(&helper)))
      --job->references;
  }
  runTasks(&job->loop, 0);
  while (job->workingHelpers > 0)
    sched_yield();
  release(job);
}

void useXlaThreads(TkContext *context, XlaCall *call) {
  context->pool = call;
  context->num_threads = countThreads;
  context->parallel_for = parallelFor;
}
