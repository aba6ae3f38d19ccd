//===- Buffers.c - The device memory that a call knows --------------------===//

#include "Gpu.h"

#include <stdlib.h>

static Buffer *add(Gpu *gpu, Buffer fields) {
  Buffer *buffer = malloc(sizeof(Buffer));
  if (!buffer) {
    tkrt_abandon(gpu->scope, TK_OUT_OF_MEMORY, &(TkError){"out of memory"});
    return NULL;
  }
  *buffer = fields;
  buffer->next = gpu->buffers;
  return gpu->buffers = buffer;
}

static void drop(Gpu *gpu, Buffer *buffer) {
  Buffer **link = &gpu->buffers;
  while (*link != buffer)
    link = &(*link)->next;
  *link = buffer->next;
  free(buffer);
}

Buffer *tkrt_cuda_allocate(Gpu *gpu, size_t bytes) {
  // Buffers are told apart by address, so an empty one needs one too.
  Buffer *buffer = add(gpu, (Buffer){.bytes = bytes ? bytes : 1});
  if (!buffer)
    return NULL;
  buffer->data = tkrt_cuda_take(gpu, buffer->bytes);
  if (!buffer->data) {
    drop(gpu, buffer);
    return NULL;
  }
  buffer->isOwned = true;
  return buffer;
}

Buffer *tkrt_cuda_borrow(Gpu *gpu, void *data, size_t bytes) {
  Buffer *buffer = add(gpu, (Buffer){.data = data, .bytes = bytes});
  if (buffer && gpu->driver->borrow &&
      !tkrt_cuda_succeeded(gpu, gpu->driver->borrow(addressOf(data), bytes),
                           "use the caller's device memory"))
    return NULL;
  return buffer;
}

void tkrt_cuda_release(Gpu *gpu, Buffer *buffer) {
  if (buffer->isOwned)
    tkrt_cuda_free(gpu, buffer->data);
  else if (gpu->driver->giveBack)
    gpu->driver->giveBack(addressOf(buffer->data), buffer->bytes);
  drop(gpu, buffer);
}

static Buffer *findIn(Buffer *buffer, const void *address) {
  while (buffer &&
         addressOf(address) - addressOf(buffer->data) >= buffer->bytes)
    buffer = buffer->next;
  return buffer;
}

/// Globals are only ever added, at the front.
static Buffer *getGlobals(Device *device) {
  pthread_mutex_lock(&device->lock);
  Buffer *globals = device->globals;
  pthread_mutex_unlock(&device->lock);
  return globals;
}

Buffer *tkrt_cuda_find(Gpu *gpu, const void *address) {
  Buffer *buffer = findIn(gpu->buffers, address);
  return buffer ? buffer : findIn(getGlobals(gpu->device), address);
}

//===----------------------------------------------------------------------===//
// Globals
//===----------------------------------------------------------------------===//

static Buffer *addGlobal(Gpu *gpu, const void *global, size_t bytes) {
  // Calls on other streams will use it without waiting for this one.
  const char *reason = "to copy a constant on its first use";
  if (!tkrt_cuda_may_wait(gpu, reason))
    return NULL;
  Buffer *buffer = tkrt_cuda_allocate(gpu, bytes);
  if (!buffer || !tkrt_cuda_upload(gpu, buffer->data, global, bytes) ||
      !tkrt_cuda_wait(gpu, reason))
    return NULL;
  gpu->buffers = buffer->next;
  buffer->next = gpu->device->globals;
  buffer->original = global;
  buffer->isWritable = true;
  buffer->isOwned = false;
  return gpu->device->globals = buffer;
}

void *tkrt_cuda_global(TkScope *scope, const void *global, int64_t bytes) {
  Gpu *gpu = scope->call->gpu;
  pthread_mutex_lock(&gpu->device->lock);
  Buffer *buffer = gpu->device->globals;
  // An empty global may have the address of the next one.
  while (buffer &&
         (buffer->original != global || buffer->bytes < (size_t)bytes))
    buffer = buffer->next;
  if (!buffer)
    buffer = addGlobal(gpu, global, bytes);
  pthread_mutex_unlock(&gpu->device->lock);
  return buffer ? buffer->data : NULL;
}
