//===- Pages.c - Backing new outputs with memory, in bulk -----------------===//
//
// PyTorch's allocator is malloc, which gives large blocks back to the system.
// A kernel that faults the pages of such a block in, one at a time, takes five
// to ten times as long as its arithmetic does.
//
// All of this is advice, which an older system may refuse.
//
//===----------------------------------------------------------------------===//

#include "Native.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/// Asking about a smaller output costs too much beside computing it.
enum { kMinBytes = 256 << 10, kHugePageBytes = 2 << 20 };
enum { kAlignment = 64 };

typedef struct Pages {
  char *start;
  size_t count, pageBytes;
} Pages;

/// Those that lie wholly within the bytes.
static Pages findPages(char *start, size_t bytes, size_t pageBytes) {
  size_t skipped = -(uintptr_t)start % pageBytes;
  size_t count = bytes > skipped ? (bytes - skipped) / pageBytes : 0;
  return (Pages){start + skipped, count, pageBytes};
}

/// A block that is new only in part is new at its end, where the heap grew.
static bool areNew(Pages pages) {
  unsigned char state;
  char *last = pages.start + (pages.count - 1) * pages.pageBytes;
  return !mincore(last, pages.pageBytes, &state) && !(state & 1);
}

typedef struct Shares {
  Pages pages;
  size_t count;
} Shares;

static void populateShare(void *closure, size_t share) {
  const Shares *shares = closure;
  Pages pages = shares->pages;
  size_t begin = pages.count * share / shares->count;
  size_t end = pages.count * (share + 1) / shares->count;
  madvise(pages.start + begin * pages.pageBytes,
          (end - begin) * pages.pageBytes, MADV_POPULATE_WRITE);
}

void populatePages(void *data, size_t bytes, const TkContext *context) {
  if (bytes < kMinBytes)
    return;
  Pages pages = findPages(data, bytes, getpagesize());
  if (!areNew(pages))
    return;
  Pages huge = findPages(data, bytes, kHugePageBytes);
  if (huge.count > 0)
    madvise(huge.start, huge.count * kHugePageBytes, MADV_HUGEPAGE);
  // Each thread clears about the part that it goes on to write.
  size_t threads = context ? context->num_threads(context->pool) : 1;
  size_t most = bytes / kMinBytes;
  Shares shares = {pages, threads < most ? threads : most};
  if (shares.count == 1)
    populateShare(&shares, 0);
  else
    context->parallel_for(context->pool, shares.count, populateShare, &shares);
}

static void *allocate(void *unused, size_t bytes) {
  void *memory;
  if (posix_memalign(&memory, kAlignment, bytes))
    return NULL;
  // On this thread alone, which may be running a task.
  populatePages(memory, bytes, NULL);
  return memory;
}

static void deallocate(void *unused, void *memory, size_t bytes) {
  free(memory);
}

void usePyTorchHeap(TkContext *context) {
  context->allocate = allocate;
  context->deallocate = deallocate;
}
