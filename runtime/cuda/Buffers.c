//===- Buffers.c - Device memory, taken and freed in stream order ---------===//

#include "Gpu.h"

#include <stdio.h>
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
  CUdeviceptr data;
  CUresult result = gpu->driver->allocate(&data, buffer->bytes, gpu->stream);
  if (result) {
    drop(gpu, buffer);
    char what[64];
    snprintf(what, sizeof what, "allocate %zu bytes on the GPU", bytes);
    tkrt_cuda_succeeded(gpu, result, what);
    return NULL;
  }
  buffer->data = (char *)(uintptr_t)data; // NOLINT(performance-no-int-to-ptr)
  buffer->isOwned = true;
  return buffer;
}

bool tkrt_cuda_borrow(Gpu *gpu, void *data, size_t bytes) {
  if (!add(gpu, (Buffer){.data = data, .bytes = bytes}))
    return false;
  return !gpu->driver->borrow ||
         tkrt_cuda_succeeded(gpu, gpu->driver->borrow(addressOf(data), bytes),
                             "use the caller's device memory");
}

void tkrt_cuda_release(Gpu *gpu, Buffer *buffer) {
  CUdeviceptr data = addressOf(buffer->data);
  if (buffer->isOwned)
    tkrt_cuda_succeeded(gpu, gpu->driver->deallocate(data, gpu->stream),
                        "free device memory");
  else if (gpu->driver->giveBack)
    gpu->driver->giveBack(data, buffer->bytes);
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
// Memory that outlives a call
//===----------------------------------------------------------------------===//

typedef struct Origin {
  const Device *device;
  CUstream stream;
} Origin;

/// A deleter has nobody to report to, and fails only if the context is lost.
static void freeResult(void *allocator, void *data, size_t bytes) {
  Origin *origin = allocator;
  if (!tkrt_cuda_enter(origin->device, NULL)) {
    origin->device->driver->deallocate(addressOf(data), origin->stream);
    tkrt_cuda_leave(origin->device, TK_OK, NULL);
  }
  free(origin);
}

bool tkrt_cuda_disown(Gpu *gpu, Buffer *buffer, Owner *owner) {
  Origin *origin = malloc(sizeof(Origin));
  if (!origin) {
    tkrt_abandon(gpu->scope, TK_OUT_OF_MEMORY, &(TkError){"out of memory"});
    return false;
  }
  *origin = (Origin){gpu->device, gpu->stream};
  *owner = (Owner){freeResult, origin, buffer->data, buffer->bytes};
  buffer->isOwned = false;
  return true;
}

static Buffer *addGlobal(Gpu *gpu, const void *global, size_t bytes) {
  // Calls on other streams will use it without waiting for this one.
  const char *reason = "to copy a constant on its first use";
  Buffer *buffer = tkrt_cuda_allocate(gpu, bytes);
  if (!buffer || !tkrt_cuda_may_wait(gpu, reason) ||
      !tkrt_cuda_upload(gpu, buffer->data, global, bytes) ||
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
