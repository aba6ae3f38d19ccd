//===- Device.c - Opening a device, and loading kernels onto it -----------===//

#include "Gpu.h"

#include <stdlib.h>

TkStatus tkrt_cuda_explain(const Driver *driver, CUresult result,
                           const char *what, TkError *error) {
  if (!result)
    return TK_OK;
  if (result == kCudaOutOfMemory)
    return tkrt_report(error, TK_OUT_OF_MEMORY, "out of memory: cannot %s",
                       what);
  const char *text;
  if (driver->getErrorString(result, &text))
    text = "unknown error";
  return tkrt_report(error, TK_DEVICE_ERROR, "cannot %s: %s (CUDA error %u)",
                     what, text, result);
}

bool tkrt_cuda_succeeded(Gpu *gpu, CUresult result, const char *what) {
  if (!result)
    return true;
  TkError error;
  tkrt_abandon(gpu->scope, tkrt_cuda_explain(gpu->driver, result, what, &error),
               &error);
  return false;
}

TkStatus tkrt_cuda_enter(const Device *device, CUstreamCaptureMode *hostMode,
                         TkError *error) {
  const Driver *driver = device->driver;
  CUcontext popped;
  *hostMode = kCaptureModeRelaxed;
  CUresult result = driver->pushContext(device->context);
  if (!result && (result = driver->exchangeCaptureMode(hostMode)))
    driver->popContext(&popped);
  return tkrt_cuda_explain(driver, result, "make the GPU current", error);
}

TkStatus tkrt_cuda_leave(const Device *device, CUstreamCaptureMode hostMode,
                         TkStatus status, TkError *error) {
  const Driver *driver = device->driver;
  CUcontext popped;
  CUresult first = driver->exchangeCaptureMode(&hostMode);
  CUresult second = driver->popContext(&popped);
  return status ? status
                : tkrt_cuda_explain(driver, first ? first : second,
                                    "restore the CUDA context", error);
}

CUresult tkrt_cuda_is_capturing(const Driver *driver, CUstream stream,
                                bool *isCapturing) {
  CUstreamCaptureStatus status;
  CUresult result = driver->isCapturing(stream, &status);
  *isCapturing = result || status != kStreamNotCapturing;
  return result;
}

static CUresult addDevice(const Driver *driver, DLDevice place,
                          TkKernels *kernels) {
  CUdevice handle;
  CUcontext context;
  int hasPools;
  CUresult result = driver->getDevice(&handle, place.device_id);
  if (!result)
    result = driver->getDeviceAttribute(&hasPools, kDeviceHasPools, handle);
  if (!result)
    result = driver->retainPrimaryContext(&context, handle);
  if (result)
    return result;

  Device *device =
      calloc(1, sizeof(Device) + kernels->count * sizeof(Function));
  if (!device)
    return kCudaOutOfMemory;
  *device =
      (Device){.next = kernels->devices,
               .driver = driver,
               .place = place,
               .context = context,
               .hasPools = hasPools && place.device_id < TK_MAX_DEVICE_POOLS,
               .lock = PTHREAD_MUTEX_INITIALIZER};
  kernels->devices = device;
  return 0;
}

static CUresult findCurrentOrdinal(const Driver *driver, int32_t *ordinal) {
  CUdevice current, handle;
  CUresult result = driver->getCurrentDevice(&current);
  *ordinal = 0;
  if (result)
    return result == kCudaInvalidContext ? 0 : result;
  while (!(result = driver->getDevice(&handle, *ordinal)) && handle != current)
    ++*ordinal;
  return result;
}

static CUresult findDevice(const Driver *driver, DLDevice place,
                           TkKernels *kernels, Device **device) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  CUresult result = 0;
  pthread_mutex_lock(&lock);
  *device = kernels->devices;
  while (*device && (*device)->place.device_id != place.device_id)
    *device = (*device)->next;
  if (!*device && !(result = addDevice(driver, place, kernels)))
    *device = kernels->devices;
  pthread_mutex_unlock(&lock);
  return result;
}

TkStatus tkrt_cuda_open(const TkLibrary *library, int32_t ordinal,
                        Device **device, TkError *error) {
  const Driver *driver = backendOf(library)->openDriver(error);
  if (!driver)
    return TK_UNAVAILABLE;
  DLDevice place = {library->device->device_type, ordinal};
  CUresult result = driver->init(0);
  if (!result && ordinal < 0)
    result = findCurrentOrdinal(driver, &place.device_id);
  if (!result)
    result = findDevice(driver, place, library->kernels, device);
  TkStatus status = tkrt_cuda_explain(driver, result, "open a GPU", error);
  return status == TK_DEVICE_ERROR ? TK_UNAVAILABLE : status;
}

static bool loadModule(Gpu *gpu, const void *image) {
  char log[512] = "";
  CUjit_option options[] = {kJitErrorLog, kJitErrorLogBytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the size is passed as a pointer.
  void *values[] = {log, (void *)sizeof log};
  CUmodule module;
  CUresult result = gpu->driver->loadModule(&module, image, 2, options, values);
  if (!result) {
    gpu->device->module = module;
    return true;
  }
  TkError error;
  TkStatus status =
      tkrt_cuda_explain(gpu->driver, result, "load the kernels", &error);
  tkrt_append(&error, "; they are for %s and later%s%.*s",
              gpu->scope->call->function->library->chip, log[0] ? "\n" : "",
              (int)sizeof log, log);
  tkrt_abandon(gpu->scope, status == TK_DEVICE_ERROR ? TK_UNAVAILABLE : status,
               &error);
  return false;
}

static bool loadFunctions(Gpu *gpu, const TkKernels *kernels) {
  Device *device = gpu->device;
  // Loading may wait for the whole device.
  if (kernels->count &&
      !tkrt_cuda_may_wait(gpu, "to load its kernels on their first use"))
    return false;
  for (int64_t i = 0; i < kernels->count; ++i) {
    if (!device->module && !loadModule(gpu, kernels->image))
      return false;
    CUresult result = gpu->driver->getFunction(
        &device->functions[i].handle, device->module, kernels->names[i]);
    if (!tkrt_cuda_succeeded(gpu, result, "load a kernel"))
      return false;
  }
  return true;
}

bool tkrt_cuda_load(Gpu *gpu, const TkKernels *kernels) {
  Device *device = gpu->device;
  pthread_mutex_lock(&device->lock);
  bool isLoaded = device->hasFunctions || loadFunctions(gpu, kernels);
  device->hasFunctions = isLoaded;
  pthread_mutex_unlock(&device->lock);
  return isLoaded;
}
