//===- heap.c - Finds the peak of the memory that a call allocates --------===//
//
// Preloaded into each worker, in front of glibc's allocator. Outside of a
// measurement it costs a branch.
//
//===----------------------------------------------------------------------===//

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static atomic_bool isCounting;
/// In bytes, relative to the start of the measurement.
static atomic_long live, peak;

void heap_start(void) {
  live = peak = 0;
  isCounting = true;
}

long heap_stop(void) {
  isCounting = false;
  return peak;
}

static void *count(void *block, long sign) {
  if (isCounting) {
    long now = live += sign * (long)malloc_usable_size(block), seen = peak;
    while (seen < now && !atomic_compare_exchange_weak(&peak, &seen, now))
      ;
  }
  return block;
}

void free(void *block) { __libc_free(count(block, -1)); }

void *malloc(size_t bytes) { return count(__libc_malloc(bytes), 1); }

void *calloc(size_t number, size_t bytes) {
  return count(__libc_calloc(number, bytes), 1);
}

void *realloc(void *block, size_t bytes) {
  return count(__libc_realloc(count(block, -1), bytes), 1);
}

void *memalign(size_t alignment, size_t bytes) {
  return count(__libc_memalign(alignment, bytes), 1);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
  return memalign(alignment, bytes);
}

int posix_memalign(void **result, size_t alignment, size_t bytes) {
  void *block = memalign(alignment, bytes);
  if (!block)
    return ENOMEM;
  *result = block;
  return 0;
}
