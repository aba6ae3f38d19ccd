//===- process.c - A library in a long-lived and busy process -------------===//
//
// Linked with --wrap, so that the runtime's malloc and pthread_create can fail.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "model.h"

#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/// The large size is enough for both ops to use several threads.
enum { kSmall = 40, kLarge = 150000, kHangSeconds = 300 };

/// This many calls of malloc on this thread succeed before one fails.
static _Thread_local int mallocsLeft = -1;
static atomic_bool refusesThreads;

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) {
  return mallocsLeft >= 0 && mallocsLeft-- == 0 ? NULL : __real_malloc(bytes);
}

__typeof__(pthread_create) __real_pthread_create;
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*run)(void *), void *argument) {
  return refusesThreads
             ? EAGAIN
             : __real_pthread_create(thread, attributes, run, argument);
}

/// Calls the library, perhaps with one bad index, and checks what it gives.
static TkStatus step(int32_t size, bool isBad) {
  int32_t *counts = calloc(3 * size, sizeof *counts);
  int32_t *indices = counts + size, *ones = indices + size;
  for (int32_t i = 0; i < size; ++i) {
    indices[i] = size - 1 - i;
    ones[i] = 1;
  }
  indices[size - 1] -= isBad;

  int64_t shape[] = {size, 1};
#define TENSOR(DATA, RANK)                                                     \
  &(DLTensor){DATA, {kDLCPU, 0}, RANK, {kDLInt, 32, 1}, shape, NULL, 0}
  DLManagedTensor *results[3];
  TkStatus status = model_step(TENSOR(counts, 1), TENSOR(indices, 2),
                               TENSOR(ones, 1), results, NULL, NULL);
  for (int32_t i = 0; isBad && i < size; ++i)
    assert(counts[i] == 0);
  for (int r = 0; r < 3; ++r) {
    assert(!results[r] == (status != TK_OK));
    if (!results[r])
      continue;
    const int32_t *elements = results[r]->dl_tensor.data;
    for (int32_t i = 0; i < size; ++i)
      assert(elements[i] == (r == 0 ? 1 : i + 1));
    results[r]->deleter(results[r]);
  }
  free(counts);
  return status;
}

static void succeedAndFail(int32_t size) {
  assert(step(size, /*isBad=*/false) == TK_OK);
  assert(step(size, /*isBad=*/true) == TK_CHECK_FAILED);
}

static void testRefusedThreads(void) {
  refusesThreads = true;
  succeedAndFail(kLarge);
  refusesThreads = false;
  succeedAndFail(kLarge);
}

/// Each result has a descriptor, which no host's allocator is asked for.
static void testRefusedDescriptors(void) {
  for (int allowed = 0; allowed < 3; ++allowed) {
    mallocsLeft = allowed;
    assert(step(kSmall, /*isBad=*/false) == TK_OUT_OF_MEMORY);
  }
}

static size_t countUsedBytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// Under a sanitizer nothing is counted, and LeakSanitizer looks instead.
static void testMemoryDoesNotGrow(void) {
  enum { kRounds = 5000, kSmallestLeak = 32 };
  // The rounds before the first fill malloc's own caches.
  size_t before = 0;
  for (int i = -kRounds / 5; i < kRounds; ++i) {
    if (i == 0)
      before = countUsedBytes();
    succeedAndFail(i % 2500 ? kSmall + abs(i) % 100 : kLarge);
  }
  assert(countUsedBytes() < before + kRounds * kSmallestLeak);
}

/// As with PyTorch, whose threads spin for a while after each of its calls.
static void testBesideOpenMP(void) {
  for (int round = 0; round < 3; ++round) {
    succeedAndFail(kLarge);
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 3; ++i)
      succeedAndFail(round == 0 ? kLarge : kSmall);
  }
}

static void *callOften(void *unused) {
  for (int i = 0; i < 3; ++i)
    succeedAndFail(kLarge);
  return NULL;
}

/// Forks while other threads hold the pool and the cache of memory.
static void testCallersAndFork(bool forks) {
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i)
    assert(pthread_create(&threads[i], NULL, callOften, NULL) == 0);
  for (int i = 0; forks && i < 3; ++i) {
    if (fork() == 0) {
      alarm(kHangSeconds);
      succeedAndFail(kLarge);
      _exit(0);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);
  }
  for (int i = 0; i < 3; ++i)
    pthread_join(threads[i], NULL);
}

/// Any argument turns forking off.
int main(int argc, char **argv) {
  alarm(kHangSeconds);
  testRefusedThreads();
  testRefusedDescriptors();
  testMemoryDoesNotGrow();
  testBesideOpenMP();
  testCallersAndFork(/*forks=*/argc == 1);
  return 0;
}
