//===- ThreadPool.c - The default thread pool -----------------------------===//
//
// The pool runs one loop at a time; a caller that finds it taken runs its loop
// alone. The caller works too, and never waits for a worker that has not begun.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "Affinity.h"
#include "Runtime.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/// Waking a thread takes tens of microseconds, so one that has just worked
/// stays awake for this long.
enum { kSpinNanoseconds = 500 * 1000, kSpinsPerYield = 128 };

/// A counter whose changes threads can wait for.
typedef struct Signal {
  _Alignas(kCacheLine) _Atomic uint32_t value;
  _Atomic uint32_t sleepers;
} Signal;

static struct {
  /// The size of the pool, the caller included; 0 until it is known.
  _Atomic size_t threads;
  atomic_bool isOversubscribed;

  _Alignas(kCacheLine) atomic_bool isTaken;
  size_t workers;
  SharedLoop loop;

  /// Odd while workers may join the loop.
  Signal epoch;
  /// The number of workers that have joined and not yet left.
  Signal active;
  TaskRange ranges[kMaxThreads];
} pool;

//===----------------------------------------------------------------------===//
// Waiting
//===----------------------------------------------------------------------===//

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static bool spinWhile(Signal *signal, uint32_t value) {
  for (int i = 0; i < kSpinsPerYield; ++i) {
    if (signal->value != value)
      return true;
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
  }
  return false;
}

/// Returns once the signal has another value than `value`.
static void waitWhile(Signal *signal, uint32_t value) {
  if (!pool.isOversubscribed) {
    int64_t deadline = nanoseconds() + kSpinNanoseconds;
    do {
      if (spinWhile(signal, value))
        return;
      sched_yield();
    } while (nanoseconds() < deadline);
  }
  ++signal->sleepers;
  while (signal->value == value)
    syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, value, NULL);
  --signal->sleepers;
}

static void wake(Signal *signal, size_t count) {
  if (signal->sleepers > 0)
    syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, (int)count);
}

//===----------------------------------------------------------------------===//
// Workers
//===----------------------------------------------------------------------===//

static void *runWorker(void *thread) {
  for (;;) {
    uint32_t epoch = pool.epoch.value;
    if (epoch % 2 == 1) {
      // Joins first and looks again, since the loop may just have been closed.
      ++pool.active.value;
      if (pool.epoch.value == epoch)
        runTasks(&pool.loop, (TaskRange *)thread - pool.ranges);
      if (--pool.active.value == 0)
        wake(&pool.active, 1);
    }
    waitWhile(&pool.epoch, epoch);
  }
  return NULL;
}

/// If the system refuses a thread, the others do its share.
static void startWorkers(size_t count) {
  // A worker would inherit the caller's, which may be one processor.
  Affinity affinity = tkrt_process_affinity();
  // Signals are for the host's own threads.
  sigset_t all, hostMask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hostMask);
  for (pthread_t thread; pool.workers < count; ++pool.workers) {
    if (pthread_create(&thread, NULL, runWorker,
                       &pool.ranges[pool.workers + 1]))
      break;
    pthread_setaffinity_np(thread, sizeof affinity, affinity.sets);
    pthread_setname_np(thread, "tk-worker");
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &hostMask, NULL);
}

/// A forked child has none of the workers, and may get other processors.
static void resetInChild(void) {
  pool.threads = pool.workers = 0;
  pool.isTaken = false;
  pool.epoch = pool.active = (Signal){0};
}

__attribute__((constructor)) static void prepareForFork(void) {
  pthread_atfork(NULL, NULL, resetInChild);
}

//===----------------------------------------------------------------------===//
// Callers
//===----------------------------------------------------------------------===//

static size_t countProcessors(void) {
  Affinity affinity = tkrt_process_affinity();
  size_t allowed = countOf(&affinity);
  size_t quota = tkrt_processor_quota();
  if (allowed == 0)
    return 1;
  return allowed < quota ? allowed : quota;
}

size_t tkrt_default_num_threads(void *unused) {
  size_t threads = pool.threads;
  if (threads > 0)
    return threads;

  size_t processors = countProcessors();
  threads = processors < kMaxThreads ? processors : kMaxThreads;
  const char *setting = getenv("TK_NUM_THREADS");
  if (setting && *setting) {
    char *end;
    long requested = strtol(setting, &end, 10);
    if (*end || requested < 1 || requested > kMaxThreads)
      return 0;
    threads = requested;
  }
  pool.isOversubscribed = threads > processors;
  return pool.threads = threads;
}

void tkrt_default_parallel_for(void *unused, size_t count,
                               void (*task)(void *, size_t), void *closure) {
  size_t threads = tkrt_default_num_threads(NULL);
  if (threads > count)
    threads = count;
  if (threads <= 1 || atomic_exchange(&pool.isTaken, true)) {
    for (size_t i = 0; i < count; ++i)
      task(closure, i);
    return;
  }

  pool.loop = divideTasks(pool.ranges, threads, count, task, closure);
  ++pool.epoch.value;
  wake(&pool.epoch, threads - 1);
  if (pool.workers < threads - 1)
    startWorkers(threads - 1);

  runTasks(&pool.loop, 0);
  ++pool.epoch.value;
  for (uint32_t active; (active = pool.active.value) > 0;)
    waitWhile(&pool.active, active);
  pool.isTaken = false;
}
