//===- Allocator.c - The default allocator --------------------------------===//
//
// malloc gives large blocks back to the system, and faulting their pages in
// again costs more than most kernels do. So the last few are kept for reuse.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "Runtime.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  kMinCachedBytes = 64 << 10,
  kMaxCachedBytes = 512 << 20,
  kMaxCachedBlocks = 32,
  kHugePageBytes = 2 << 20,
};

typedef struct CachedBlock {
  void *memory;
  size_t bytes;
} CachedBlock;

static struct {
  pthread_mutex_t lock;
  /// Oldest first.
  CachedBlock blocks[kMaxCachedBlocks];
  size_t count, bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lockCache(void) { pthread_mutex_lock(&cache.lock); }
static void unlockCache(void) { pthread_mutex_unlock(&cache.lock); }

__attribute__((constructor)) static void prepareForFork(void) {
  pthread_atfork(lockCache, unlockCache, unlockCache);
}

/// Rounds up by at most an eighth, so that similar sizes share blocks.
static size_t roundToSizeClass(size_t bytes) {
  size_t step = (size_t)1 << (63 - __builtin_clzll(bytes) - 3);
  return (bytes + step - 1) & -step;
}

static void *removeBlock(size_t index) {
  CachedBlock block = cache.blocks[index];
  memmove(&cache.blocks[index], &cache.blocks[index + 1],
          (--cache.count - index) * sizeof block);
  cache.bytes -= block.bytes;
  return block.memory;
}

static void shrinkCache(size_t count, size_t bytes) {
  while (cache.count > count || cache.bytes > bytes)
    free(removeBlock(0));
}

static void *allocateFresh(size_t bytes) {
  bool isHuge = bytes >= kHugePageBytes;
  void *memory;
  if (posix_memalign(&memory, isHuge ? kHugePageBytes : kCacheLine, bytes))
    return NULL;
  if (isHuge)
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void *tkrt_default_allocate(void *unused, size_t bytes) {
  if (bytes < kMinCachedBytes)
    return allocateFresh(bytes);

  bytes = roundToSizeClass(bytes);
  void *memory = NULL;
  lockCache();
  // The newest block is the likeliest to be in the processor's cache.
  for (size_t i = cache.count; !memory && i-- > 0;)
    if (cache.blocks[i].bytes == bytes)
      memory = removeBlock(i);
  if (!memory)
    memory = allocateFresh(bytes);
  if (!memory) {
    shrinkCache(0, 0);
    memory = allocateFresh(bytes);
  }
  unlockCache();
  return memory;
}

void tkrt_default_deallocate(void *unused, void *memory, size_t bytes) {
  if (bytes < kMinCachedBytes || bytes > kMaxCachedBytes) {
    free(memory);
    return;
  }
  bytes = roundToSizeClass(bytes);
  lockCache();
  shrinkCache(kMaxCachedBlocks - 1, kMaxCachedBytes - bytes);
  cache.blocks[cache.count++] = (CachedBlock){memory, bytes};
  cache.bytes += bytes;
  unlockCache();
}
