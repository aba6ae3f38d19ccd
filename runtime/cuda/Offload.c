//===- Offload.c - Running a call on a GPU --------------------------------===//

#include "Gpu.h"

static uint32_t countTensors(const TkCall *call) {
  return call->function->num_arguments + call->function->num_results;
}

static const DLTensor *deviceTensorAt(const TkCall *call, uint32_t position) {
  const DLTensor *tensor = tkrt_tensor_at(call, position);
  return tensor && !isInHostMemory(tensor) ? tensor : NULL;
}

/// Opens the device that the call's tensors are on. The first managed one
/// decides only if nothing else does.
static TkStatus openDevice(Gpu *gpu, TkError *error) {
  const TkCall *call = gpu->scope->call;
  const TkLibrary *library = call->function->library;
  const TkDeferred *deferred = call->context.deferred;
  if (deferred &&
      deferred->device->place.device_type != library->device->device_type)
    return tkrt_report(error, TK_INVALID_ARGUMENT,
                       "the deferred failures belong to another target");

  int32_t ordinal = deferred ? deferred->device->place.device_id : -1;
  int32_t managedOrdinal = -1;
  for (uint32_t i = 0; i < countTensors(call); ++i) {
    const DLTensor *tensor = deviceTensorAt(call, i);
    if (!tensor)
      continue;
    gpu->hasDeviceTensors = true;
    if (isManaged(tensor)) {
      if (managedOrdinal < 0)
        managedOrdinal = tensor->device.device_id;
      continue;
    }
    if (ordinal >= 0 && ordinal != tensor->device.device_id)
      return tkrt_report(error, TK_INVALID_ARGUMENT,
                         "'%s' runs on one GPU, but is given %d and %d",
                         call->function->name, ordinal,
                         tensor->device.device_id);
    ordinal = tensor->device.device_id;
  }
  return tkrt_cuda_open(library, ordinal < 0 ? managedOrdinal : ordinal,
                        &gpu->device, error);
}

static bool borrowTensors(Gpu *gpu) {
  const TkCall *call = gpu->scope->call;
  for (uint32_t i = 0; i < countTensors(call); ++i) {
    const DLTensor *tensor = deviceTensorAt(call, i);
    if (tensor &&
        !tkrt_cuda_borrow(gpu, dataOf(tensor), tkrt_tensor_bytes(tensor)))
      return false;
  }
  return true;
}

static void runOnDevice(Gpu *gpu, TkEntry code) {
  TkCall *call = gpu->scope->call;
  if (!tkrt_cuda_succeeded(
          gpu,
          tkrt_cuda_is_capturing(gpu->driver, gpu->stream, &gpu->isCapturing),
          "use the stream"))
    return;
  tkrt_cuda_free_postponed(gpu);
  call->gpu = gpu;
  call->deviceMemory = &tkrt_cuda_memory;
  if (!gpu->scope->failed &&
      tkrt_cuda_load(gpu, call->function->library->kernels) &&
      borrowTensors(gpu))
    code(gpu->scope);
  tkrt_cuda_defer_failure(gpu);
  tkrt_cuda_return_donors(gpu);
  if (gpu->isUploading || (gpu->mayHaveFailed && !call->context.deferred))
    tkrt_cuda_wait(gpu, "before it returns");
  while (gpu->buffers)
    tkrt_cuda_release(gpu, gpu->buffers);
  call->gpu = NULL;
}

void tkrt_cuda_run(TkScope *scope, TkEntry code) {
  Gpu gpu = {.scope = scope, .stream = scope->call->context.stream};
  TkError error;
  CUstreamCaptureMode hostMode;
  TkStatus status = openDevice(&gpu, &error);
  if (!status && !(status = tkrt_cuda_enter(gpu.device, &hostMode, &error))) {
    gpu.driver = gpu.device->driver;
    runOnDevice(&gpu, code);
    status = tkrt_cuda_leave(gpu.device, hostMode, TK_OK, &error);
  }
  if (status)
    tkrt_abandon(scope, status, &error);
}
