//===- Failures.c - Waiting for the device, and learning what failed ------===//

#include "Gpu.h"

#include <stdlib.h>

static CUresult clear(const Driver *driver, TkFailure *failure,
                      CUstream stream) {
  return driver->fill(addressOf(failure), 0, offsetof(TkFailure, values),
                      stream);
}

/// Waits for `stream`, and reports what `failure`, unless null, holds by then.
static TkStatus await(const Driver *driver, const TkFailure *failure,
                      CUstream stream, TkError *error) {
  TkFailure copy = {0};
  CUresult result = 0;
  if (failure)
    result = driver->download(&copy, addressOf(failure), sizeof copy, stream);
  if (!result)
    result = driver->wait(stream);
  if (result || !copy.message)
    return tkrt_cuda_explain(driver, result, "finish on the GPU", error);
  if (error)
    tkrt_format_check(error, copy.message, copy.count, copy.values);
  return TK_CHECK_FAILED;
}

//===----------------------------------------------------------------------===//
// Within a call
//===----------------------------------------------------------------------===//

bool tkrt_cuda_may_wait(Gpu *gpu, const char *reason) {
  if (!gpu->isCapturing)
    return true;
  TkError error;
  tkrt_report(&error, TK_INVALID_ARGUMENT,
              "cannot capture '%s' in a CUDA graph: it must wait %s",
              gpu->scope->call->function->name, reason);
  tkrt_abandon(gpu->scope, TK_INVALID_ARGUMENT, &error);
  return false;
}

bool tkrt_cuda_wait(Gpu *gpu, const char *reason) {
  if (!tkrt_cuda_may_wait(gpu, reason))
    return false;
  TkError error;
  TkStatus status = await(gpu->driver, gpu->mayHaveFailed ? gpu->failure : NULL,
                          gpu->stream, &error);
  gpu->isUploading = gpu->mayHaveFailed = false;
  // The kernel came before whatever the host has failed at since.
  if (status == TK_CHECK_FAILED)
    gpu->scope->call->failedIteration = INT64_MAX;
  if (status)
    tkrt_abandon(gpu->scope, status, &error);
  return !status;
}

static TkFailure *createFailure(Gpu *gpu) {
  const TkDeferred *deferred = gpu->scope->call->context.deferred;
  if (deferred)
    return tkrt_cuda_borrow(gpu, deferred->failure, sizeof(TkFailure))
               ? deferred->failure
               : NULL;
  if (!tkrt_cuda_may_wait(gpu, "to check its data, unless that is deferred"))
    return NULL;
  Buffer *buffer = tkrt_cuda_allocate(gpu, sizeof(TkFailure));
  TkFailure *failure = buffer ? (TkFailure *)buffer->data : NULL;
  return failure && tkrt_cuda_succeeded(
                        gpu, clear(gpu->driver, failure, gpu->stream),
                        "clear device memory")
             ? failure
             : NULL;
}

TkFailure *tkrt_cuda_failure(TkScope *scope) {
  Gpu *gpu = scope->call->gpu;
  if (!gpu->failure)
    gpu->failure = createFailure(gpu);
  gpu->mayHaveFailed = gpu->failure;
  return gpu->failure;
}

int64_t tkrt_cuda_last_check(TkScope *scope) {
  int64_t count = scope->call->gpu->numCheckingLaunches;
  return count || scope->call->context.deferred ? count : -1;
}

void tkrt_cuda_count_check(TkScope *scope) {
  if (!scope->failed)
    ++scope->call->gpu->numCheckingLaunches;
}

void tkrt_cuda_defer_failure(Gpu *gpu) {
  if (!gpu->scope->call->context.deferred || !gpu->numCheckingLaunches)
    return;
  TkFailure *failure = gpu->failure;
  tkrt_cuda_succeeded(
      gpu,
      gpu->driver->copy(addressOf((const void *)&failure->deferredMessage),
                        addressOf((const void *)&failure->message),
                        sizeof failure->message, gpu->stream),
      "copy on the GPU");
}

//===----------------------------------------------------------------------===//
// Deferred
//===----------------------------------------------------------------------===//

/// On a stream of its own, since the caller's are unknown and may be captured.
static CUresult clearAtOnce(const Driver *driver, TkFailure *failure) {
  CUstream stream;
  CUresult result = driver->createStream(&stream, kStreamNonBlocking);
  if (result)
    return result;
  if (!(result = clear(driver, failure, stream)))
    result = driver->wait(stream);
  CUresult destroyed = driver->destroyStream(stream);
  return result ? result : destroyed;
}

static CUresult reuseOrAllocate(Device *device, TkDeferred **deferred) {
  pthread_mutex_lock(&device->lock);
  if ((*deferred = device->spareDeferred))
    device->spareDeferred = (*deferred)->nextSpare;
  pthread_mutex_unlock(&device->lock);
  if (*deferred)
    return 0;

  TkDeferred *created = malloc(sizeof(TkDeferred));
  CUdeviceptr data;
  CUresult result = created ? device->driver->allocate(&data, sizeof(TkFailure))
                            : kCudaOutOfMemory;
  if (result) {
    free(created);
    return result;
  }
  *created = (TkDeferred){.device = device, .failure = toPointer(data)};
  *deferred = created;
  return 0;
}

TkStatus tkrt_cuda_create_deferred(const TkLibrary *library, int32_t ordinal,
                                   TkDeferred **deferred, TkError *error) {
  Device *device;
  CUstreamCaptureMode hostMode;
  *deferred = NULL;
  TkStatus status = tkrt_cuda_open(library, ordinal, &device, error);
  if (status || (status = tkrt_cuda_enter(device, &hostMode, error)))
    return status;
  TkDeferred *created;
  CUresult result = reuseOrAllocate(device, &created);
  if (!result)
    result = clearAtOnce(device->driver, created->failure);
  status = tkrt_cuda_explain(device->driver, result,
                             "make room for deferred failures", error);
  status = tkrt_cuda_leave(device, hostMode, status, error);
  if (!status)
    *deferred = created;
  else if (created)
    tkrt_cuda_destroy_deferred(created, NULL);
  return status;
}

static TkStatus collect(const Driver *driver, TkFailure *failure,
                        CUstream stream, TkError *error) {
  bool isCapturing;
  CUresult result = tkrt_cuda_is_capturing(driver, stream, &isCapturing);
  if (result)
    return tkrt_cuda_explain(driver, result, "use the stream", error);
  if (isCapturing)
    return tkrt_report(error, TK_INVALID_ARGUMENT,
                       "cannot wait for a stream while it is being captured in "
                       "a CUDA graph");
  TkStatus status = await(driver, failure, stream, error);
  // Waits again, since the next call may be on another stream.
  if (status == TK_CHECK_FAILED && ((result = clear(driver, failure, stream)) ||
                                    (result = driver->wait(stream))))
    return tkrt_cuda_explain(driver, result, "clear a failure", error);
  return status;
}

TkStatus tkrt_cuda_wait_deferred(TkDeferred *deferred, void *stream,
                                 TkError *error) {
  const Device *device = deferred->device;
  CUstreamCaptureMode hostMode;
  TkStatus status = tkrt_cuda_enter(device, &hostMode, error);
  if (status)
    return status;
  status = collect(device->driver, deferred->failure, stream, error);
  return tkrt_cuda_leave(device, hostMode, status, error);
}

/// The memory is kept, since freeing it may wait for a stream under capture.
TkStatus tkrt_cuda_destroy_deferred(TkDeferred *deferred, TkError *error) {
  Device *device = deferred->device;
  pthread_mutex_lock(&device->lock);
  deferred->nextSpare = device->spareDeferred;
  device->spareDeferred = deferred;
  pthread_mutex_unlock(&device->lock);
  return TK_OK;
}
