//===- Pool.c - Taking and freeing device memory --------------------------===//
//
// Memory comes from a pool in stream order. On a device without pools it comes
// from the driver, and the stream must finish before it can go back.
//
//===----------------------------------------------------------------------===//

#include "Gpu.h"

#include <stdio.h>
#include <stdlib.h>

/// By default a pool returns all its free memory at every wait, and the next
/// call then takes longer to map it again than to run.
static const uint64_t kKeptPoolBytes = (uint64_t)1 << 30;

static CUresult findPool(const Gpu *gpu, CUmemoryPool *pool) {
  const Driver *driver = gpu->driver;
  int32_t ordinal = gpu->device->place.device_id;
  void **slot = &gpu->scope->call->context.device_pools[ordinal];
  if ((*pool = __atomic_load_n(slot, __ATOMIC_ACQUIRE)))
    return 0;

  PoolProperties properties = {.allocationType = kAllocationPinned,
                               .locationType = kLocationDevice,
                               .ordinal = ordinal};
  CUresult result = driver->createPool(pool, &properties);
  if (result)
    return result;
  uint64_t keptBytes = kKeptPoolBytes;
  result = driver->setPoolAttribute(*pool, kPoolReleaseThreshold, &keptBytes);
  // Another thread, in any library, may have filled the slot since.
  void *earlier = NULL;
  if (result ||
      !__atomic_compare_exchange_n(slot, &earlier, *pool, false,
                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    driver->destroyPool(*pool);
    *pool = earlier;
  }
  return result;
}

static CUresult allocate(const Gpu *gpu, CUdeviceptr *data, size_t bytes) {
  if (!gpu->device->hasPools)
    return gpu->driver->allocate(data, bytes);
  CUmemoryPool pool;
  CUresult result = findPool(gpu, &pool);
  return result ? result
                : gpu->driver->allocateInPool(data, bytes, pool, gpu->stream);
}

static CUresult deallocate(const Device *device, void *data, CUstream stream) {
  const Driver *driver = device->driver;
  if (device->hasPools)
    return driver->deallocateInPool(addressOf(data), stream);
  CUresult first = driver->wait(stream);
  CUresult second = driver->deallocate(addressOf(data));
  return first ? first : second;
}

void *tkrt_cuda_take(Gpu *gpu, size_t bytes) {
  if (!gpu->device->hasPools &&
      !tkrt_cuda_may_wait(gpu, "to free memory, since this GPU has no pools"))
    return NULL;
  CUdeviceptr data;
  CUresult result = allocate(gpu, &data, bytes);
  if (!result)
    return toPointer(data);
  char what[64];
  snprintf(what, sizeof what, "allocate %zu bytes on the GPU", bytes);
  tkrt_cuda_succeeded(gpu, result, what);
  return NULL;
}

void tkrt_cuda_free(Gpu *gpu, void *data) {
  tkrt_cuda_succeeded(gpu, deallocate(gpu->device, data, gpu->stream),
                      "free device memory");
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

typedef struct Allocation {
  struct Allocation *next;
  Device *device;
  CUstream stream;
  void *data;
  /// A capture can free only what a capture has allocated.
  bool isInGraph;
} Allocation;

static void postpone(Allocation *allocation) {
  Device *device = allocation->device;
  pthread_mutex_lock(&device->lock);
  allocation->next = device->postponed;
  device->postponed = allocation;
  pthread_mutex_unlock(&device->lock);
}

static bool tryToFree(const Allocation *allocation) {
  const Device *device = allocation->device;
  bool isCapturing;
  // The default stream is out of use while one that waits for it is captured.
  if (tkrt_cuda_is_capturing(device->driver, allocation->stream,
                             &isCapturing) ||
      (isCapturing && !allocation->isInGraph))
    return false;
  deallocate(device, allocation->data, allocation->stream);
  return true;
}

/// A deleter has nobody to report to, and fails only if the context is lost.
static void freeResult(void *allocator, void *data, size_t bytes) {
  Allocation *allocation = allocator;
  CUstreamCaptureMode hostMode;
  bool isFreed = false;
  if (!tkrt_cuda_enter(allocation->device, &hostMode, NULL)) {
    isFreed = tryToFree(allocation);
    tkrt_cuda_leave(allocation->device, hostMode, TK_OK, NULL);
  }
  if (isFreed)
    free(allocation);
  else
    postpone(allocation);
}

bool tkrt_cuda_disown(Gpu *gpu, Buffer *buffer, Owner *owner) {
  Allocation *allocation = malloc(sizeof(Allocation));
  if (!allocation) {
    tkrt_abandon(gpu->scope, TK_OUT_OF_MEMORY, &(TkError){"out of memory"});
    return false;
  }
  *allocation = (Allocation){.device = gpu->device,
                             .stream = gpu->stream,
                             .data = buffer->data,
                             .isInGraph = gpu->isCapturing};
  *owner = (Owner){freeResult, allocation, buffer->data, buffer->bytes};
  buffer->isOwned = false;
  return true;
}

/// Other streams are left alone, since they may have been destroyed.
void tkrt_cuda_free_postponed(Gpu *gpu) {
  if (gpu->isCapturing)
    return;
  pthread_mutex_lock(&gpu->device->lock);
  for (Allocation **link = &gpu->device->postponed; *link;) {
    Allocation *allocation = *link;
    if (allocation->stream != gpu->stream) {
      link = &allocation->next;
      continue;
    }
    *link = allocation->next;
    tkrt_cuda_free(gpu, allocation->data);
    free(allocation);
  }
  pthread_mutex_unlock(&gpu->device->lock);
}
