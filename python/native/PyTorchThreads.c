//===- PyTorchThreads.c - PyTorch's threads as a context's pool -----------===//
//
// After each of its ops, PyTorch's threads spin for some milliseconds. Threads
// of tk's own would have to take the processors from them.
//
//===----------------------------------------------------------------------===//

#include "Native.h"

#include "Ranges.h"

#include <dlfcn.h>
#include <pthread.h>

static struct {
  /// Null before PyTorch 2.10.
  int32_t (*parallelFor)(int64_t begin, int64_t end, int64_t grain,
                         void (*body)(int64_t, int64_t, void *), void *closure);
  int32_t (*getNumThreads)(uint32_t *count);
  /// omp_pause_resource_all, if PyTorch uses OpenMP.
  int (*pause)(int kind);
  bool isDefault;
  atomic_bool wasUsed;
} pool;

/// A forked child would wait for ever for the threads of GNU OpenMP, which tk
/// may have been the first to start. The parent's next loop starts them again.
static void endThreads(void) {
  enum { kSoftPause = 1 };
  if (pool.wasUsed && pool.pause)
    pool.pause(kSoftPause);
}

/// Threads that only PyTorch has used were not ended.
static void distrustThreads(void) { pool.isDefault = false; }

void findPyTorchThreads(void *library, bool isDefault) {
  pool.parallelFor = dlsym(library, "torch_parallel_for");
  pool.getNumThreads = dlsym(library, "torch_get_num_threads");
  pool.pause = dlsym(library, "omp_pause_resource_all");
  pool.isDefault = isDefault;
  pthread_atfork(endThreads, NULL, distrustThreads);
}

bool arePyTorchThreadsDefault(void) { return pool.isDefault; }

static size_t countThreads(void *unused) {
  uint32_t count = 1;
  pool.getNumThreads(&count);
  return count < kMaxThreads ? count : kMaxThreads;
}

/// Within a parallel region, one thread is given all the ranges.
static void runShare(int64_t begin, int64_t end, void *loop) {
  runTasks(loop, begin);
}

static void parallelFor(void *unused, size_t count,
                        void (*task)(void *, size_t), void *closure) {
  size_t threads = countThreads(NULL);
  if (threads > count)
    threads = count;
  TaskRange ranges[threads + 1];
  SharedLoop loop = divideTasks(ranges, threads, count, task, closure);
  atomic_store_explicit(&pool.wasUsed, true, memory_order_relaxed);
  // This fails only if its body throws.
  pool.parallelFor(0, threads, 1, runShare, &loop);
}

void usePyTorchThreads(TkContext *context) {
  if (!pool.parallelFor || !pool.getNumThreads)
    return;
  context->num_threads = countThreads;
  context->parallel_for = parallelFor;
}
