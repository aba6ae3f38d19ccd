//===- Ranges.h - Sharing a loop's tasks among threads ------------*- C -*-===//
//
// Each thread starts on its own range of tasks, so that it meets the same data
// on every call, and then helps with the others.
//
//===----------------------------------------------------------------------===//

#ifndef TK_RUNTIME_RANGES_H
#define TK_RUNTIME_RANGES_H

#include <stdatomic.h>
#include <stddef.h>

enum { kCacheLine = 64, kMaxThreads = 1024 };

typedef struct TaskRange {
  _Alignas(kCacheLine) _Atomic size_t next;
  size_t end;
} TaskRange;

typedef struct SharedLoop {
  void (*task)(void *closure, size_t index);
  void *closure;
  size_t numRanges;
  TaskRange *ranges;
} SharedLoop;

/// `ranges` has room for one for each thread.
static inline SharedLoop divideTasks(TaskRange *ranges, size_t threads,
                                     size_t count, void (*task)(void *, size_t),
                                     void *closure) {
  for (size_t i = 0; i < threads; ++i) {
    atomic_store_explicit(&ranges[i].next, count * i / threads,
                          memory_order_relaxed);
    ranges[i].end = count * (i + 1) / threads;
  }
  return (SharedLoop){task, closure, threads, ranges};
}

/// Returns once every task has been begun, by this thread or another.
static inline void runTasks(const SharedLoop *loop, size_t thread) {
  for (size_t i = 0; i < loop->numRanges; ++i) {
    TaskRange *range = &loop->ranges[(thread + i) % loop->numRanges];
    while (range->next < range->end) {
      size_t task = range->next++;
      if (task < range->end)
        loop->task(loop->closure, task);
    }
  }
}

#endif // TK_RUNTIME_RANGES_H
