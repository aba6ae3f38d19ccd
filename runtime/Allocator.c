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

/// A Xeon takes addresses a multiple of `kAliasedBytes` apart for equal, and
/// holds up a load behind such a store. A scan between two blocks that start on
/// huge pages would be up to six times slower, so each starts at another
/// offset. Other processors do the same, more mildly, within a page, at whose
/// start the large arrays of other allocators lie.
enum {
  kAliasedBytes = 1 << 20,
  kPageBytes = 4 << 10,
  kOffsetStep = 5 << 10,
  kOffsetLimit = 64 << 10,
};

typedef struct CachedBlock {
  void *memory;
  size_t bytes;
  pthread_t lastUser;
} CachedBlock;

static struct {
  pthread_mutex_t lock;
  /// Oldest first.
  CachedBlock blocks[kMaxCachedBlocks];
  size_t count, bytes;
  /// That of the newest block.
  size_t offset;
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

static void *allocateAligned(size_t bytes, size_t alignment) {
  void *memory;
  return posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}

/// The cache must be locked.
static void *allocateBlock(size_t bytes) {
  if (bytes < kAliasedBytes)
    return allocateAligned(bytes, kCacheLine);
  do
    cache.offset = (cache.offset + kOffsetStep) % kOffsetLimit;
  while (cache.offset % kPageBytes == 0);
  bool isHuge = bytes >= kHugePageBytes;
  bytes += cache.offset;
  char *memory = allocateAligned(bytes, isHuge ? kHugePageBytes : kOffsetLimit);
  if (!memory)
    return NULL;
  if (isHuge)
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memory + cache.offset;
}

static void freeBlock(char *memory, size_t bytes) {
  free(memory - (bytes < kAliasedBytes ? 0 : (uintptr_t)memory % kOffsetLimit));
}

static void shrinkCache(size_t count, size_t bytes) {
  while (cache.count > count || cache.bytes > bytes) {
    size_t oldest = cache.blocks[0].bytes;
    freeBlock(removeBlock(0), oldest);
  }
}

void *tkrt_default_allocate(void *unused, size_t bytes) {
  if (bytes < kMinCachedBytes)
    return allocateAligned(bytes, kCacheLine);

  bytes = roundToSizeClass(bytes);
  void *memory = NULL;
  lockCache();
  // The likeliest to be in the processor's cache is this thread's newest block.
  for (int anyUser = 0; anyUser < 2; ++anyUser)
    for (size_t i = cache.count; !memory && i-- > 0;)
      if (cache.blocks[i].bytes == bytes &&
          (anyUser || pthread_equal(cache.blocks[i].lastUser, pthread_self())))
        memory = removeBlock(i);
  if (!memory)
    memory = allocateBlock(bytes);
  if (!memory) {
    shrinkCache(0, 0);
    memory = allocateBlock(bytes);
  }
  unlockCache();
  return memory;
}

void tkrt_default_deallocate(void *unused, void *memory, size_t bytes) {
  if (bytes < kMinCachedBytes || bytes > kMaxCachedBytes) {
    freeBlock(memory, bytes);
    return;
  }
  bytes = roundToSizeClass(bytes);
  lockCache();
  shrinkCache(kMaxCachedBlocks - 1, kMaxCachedBytes - bytes);
  cache.blocks[cache.count++] = (CachedBlock){memory, bytes, pthread_self()};
  cache.bytes += bytes;
  unlockCache();
}
