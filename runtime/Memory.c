//===- Memory.c - The buffers and the stack of one call -------------------===//
//
// A call keeps its live buffers in a list, so that generated code can simply
// return when a check fails.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "Runtime.h"

#include <inttypes.h>

void *tkrt_allocate_bytes(TkScope *scope, int64_t bytes) {
  TkCall *call = scope->call;
  size_t total = sizeof(Block) + bytes;
  Block *block = call->context.allocate(call->context.allocator, total);
  if (!block) {
    TkError error;
    tkrt_report(&error, TK_OUT_OF_MEMORY,
                "out of memory: cannot allocate %" PRId64 " bytes", bytes);
    tkrt_abandon(scope, TK_OUT_OF_MEMORY, &error);
    return NULL;
  }
  pthread_mutex_lock(&call->lock);
  *block = (Block){.next = call->blocks, .bytes = total};
  if (block->next)
    block->next->previous = block;
  call->blocks = block;
  pthread_mutex_unlock(&call->lock);
  return block + 1;
}

void *tkrt_allocate(TkScope *scope, int64_t result, int64_t elementBytes,
                    int64_t rank, ...) {
  int64_t shape[rank + 1];
  va_list sizes;
  va_start(sizes, rank);
  for (int64_t i = 0; i < rank; ++i)
    shape[i] = va_arg(sizes, int64_t);
  va_end(sizes);

  int64_t bytes = tkrt_count_bytes(elementBytes, rank, shape);
  if (bytes < 0) {
    TkError error = {"cannot allocate a tensor of shape "};
    for (int64_t i = 0; i < rank; ++i)
      tkrt_append(&error, i ? "x%" PRId64 : "%" PRId64, shape[i]);
    tkrt_abandon(scope, TK_OUT_OF_MEMORY, &error);
    return NULL;
  }
  // Deallocation tells buffers apart by address, and an empty one has none.
  const DLTensor *output = result < 0 ? NULL : outputOf(scope->call, result);
  const DeviceMemory *device = scope->call->deviceMemory;
  if (output && bytes > 0 && bytes == tkrt_tensor_bytes(output) &&
      isInHostMemory(output) == !device)
    return dataOf(output);
  return device ? device->allocate(scope, result, bytes, (int32_t)rank, shape)
                : tkrt_allocate_bytes(scope, bytes);
}

static void unlinkBlock(TkCall *call, Block *block) {
  pthread_mutex_lock(&call->lock);
  *(block->previous ? &block->previous->next : &call->blocks) = block->next;
  if (block->next)
    block->next->previous = block->previous;
  pthread_mutex_unlock(&call->lock);
}

static void freeBlock(TkCall *call, Block *block) {
  unlinkBlock(call, block);
  call->context.deallocate(call->context.allocator, block, block->bytes);
}

void tkrt_deallocate(TkScope *scope, void *data) {
  if (scope->call->deviceMemory)
    scope->call->deviceMemory->deallocate(scope, data);
  else
    freeBlock(scope->call, (Block *)data - 1);
}

Block *tkrt_adopt(TkCall *call, const void *data) {
  Block *block = call->blocks;
  while (block && block + 1 != data)
    block = block->next;
  if (block)
    unlinkBlock(call, block);
  return block;
}

void tkrt_free_live_blocks(TkCall *call) {
  while (call->blocks)
    freeBlock(call, call->blocks);
}

void tkrt_check_stack(TkScope *scope) {
  static _Thread_local void *bottom;
  static _Thread_local size_t size;
  pthread_attr_t attributes;
  if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
  }
  // On a coroutine's stack, the difference is large and nothing is checked.
  if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom < size / 8)
    tkrt_abandon(scope, TK_OUT_OF_MEMORY,
                 &(TkError){"the recursion is too deep for the stack"});
}
