//===- Transfers.c - Arguments to the device, and results back ------------===//

#include "Gpu.h"

#include <inttypes.h>
#include <string.h>

bool tkrt_cuda_upload(Gpu *gpu, void *to, const void *from, size_t bytes) {
  if (bytes == 0)
    return true;
  if (!tkrt_cuda_may_wait(gpu, "to copy a tensor from host memory"))
    return false;
  gpu->isUploading = true;
  return tkrt_cuda_succeeded(
      gpu, gpu->driver->upload(addressOf(to), from, bytes, gpu->stream),
      "copy to the GPU");
}

static bool download(Gpu *gpu, void *to, const void *from, size_t bytes) {
  const char *reason = "to copy a value to host memory";
  if (!tkrt_cuda_may_wait(gpu, reason))
    return false;
  // Nothing of the host's is written after a check has failed.
  if (gpu->mayHaveFailed && !tkrt_cuda_wait(gpu, reason))
    return false;
  return tkrt_cuda_succeeded(
             gpu,
             gpu->driver->download(to, addressOf(from), bytes, gpu->stream),
             "copy from the GPU") &&
         tkrt_cuda_wait(gpu, reason);
}

void tkrt_cuda_read(TkScope *scope, void *to, const void *from, int64_t bytes) {
  if (scope->failed || bytes == 0)
    return;
  const Buffer *buffer = tkrt_cuda_find(scope->call->gpu, from);
  if (!buffer)
    memcpy(to, from, bytes);
  else if (!buffer->original || buffer->isWritable)
    download(scope->call->gpu, to, from, bytes);
  else
    memcpy(to,
           (const char *)buffer->original + ((const char *)from - buffer->data),
           bytes);
}

void tkrt_cuda_copy(TkScope *scope, void *to, const void *from, int64_t bytes) {
  Gpu *gpu = scope->call->gpu;
  if (scope->failed || bytes == 0 || to == from)
    return;
  tkrt_cuda_succeeded(
      gpu,
      gpu->driver->copy(addressOf(to), addressOf(from), bytes, gpu->stream),
      "copy on the GPU");
}

//===----------------------------------------------------------------------===//
// Arguments and temporaries
//===----------------------------------------------------------------------===//

static void *getArgument(TkScope *scope, int64_t argument) {
  Gpu *gpu = scope->call->gpu;
  const DLTensor *tensor = scope->call->arguments[argument];
  uint64_t flags = scope->call->function->arguments[argument].flags;
  int64_t bytes = tkrt_tensor_bytes(tensor);
  if (!isInHostMemory(tensor) || flags & TK_SCALAR || bytes == 0)
    return dataOf(tensor);

  Buffer *buffer = scope->failed ? NULL : tkrt_cuda_allocate(gpu, bytes);
  if (!buffer || !tkrt_cuda_upload(gpu, buffer->data, dataOf(tensor), bytes))
    return NULL;
  buffer->original = dataOf(tensor);
  buffer->isWritable = flags & TK_DONATED;
  return buffer->data;
}

static void *dataIn(const Buffer *buffer) {
  return buffer ? buffer->data : NULL;
}

static bool isTensorResult(const TkCall *call, int64_t index) {
  return !call->shapes && !(call->function->results[index].flags & TK_SCALAR);
}

/// Memory for the result `index`, from the host if it has an allocator.
static Buffer *allocateResult(Gpu *gpu, int64_t index, DLTensor tensor) {
  const TkCall *call = gpu->scope->call;
  const TkContext *context = &call->context;
  int64_t bytes = tkrt_tensor_bytes(&tensor);
  if (!context->allocate_result)
    return tkrt_cuda_allocate(gpu, bytes);
  tensor.data = NULL;
  tensor.device = gpu->device->place;
  if (context->allocate_result(context->result_allocator, index, &tensor)) {
    TkError error;
    tkrt_report(&error, TK_OUT_OF_MEMORY,
                "out of memory: cannot allocate %" PRId64
                " bytes for result %" PRId64,
                bytes, index);
    tkrt_abandon(gpu->scope, TK_OUT_OF_MEMORY, &error);
    return NULL;
  }
  Buffer *buffer = tkrt_cuda_borrow(gpu, tensor.data, bytes);
  if (buffer)
    buffer->result = &call->function->results[index];
  return buffer;
}

static void *allocate(TkScope *scope, int64_t result, int64_t bytes,
                      int32_t rank, int64_t *shape) {
  const TkCall *call = scope->call;
  // The host may give an empty tensor no address, and a buffer needs one.
  if (result >= 0 && bytes > 0 && call->gpu->hasDeviceTensors &&
      isTensorResult(call, result) && !outputOf(call, result)) {
    DLTensor tensor = {.ndim = rank,
                       .dtype = call->function->results[result].dtype,
                       .shape = shape};
    // The result may view the buffer as another element type.
    if (tkrt_tensor_bytes(&tensor) == bytes)
      return dataIn(allocateResult(call->gpu, result, tensor));
  }
  return dataIn(tkrt_cuda_allocate(call->gpu, bytes));
}

static void deallocate(TkScope *scope, void *data) {
  tkrt_cuda_release(scope->call->gpu, tkrt_cuda_find(scope->call->gpu, data));
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// Generated code leaves scalars and sizes in host memory.
static void copyToDevice(Gpu *gpu, void *to, const DLTensor *value) {
  if (tkrt_cuda_find(gpu, value->data))
    tkrt_cuda_copy(gpu->scope, to, value->data, tkrt_tensor_bytes(value));
  else
    tkrt_cuda_upload(gpu, to, value->data, tkrt_tensor_bytes(value));
}

static void deliverInOutput(Gpu *gpu, int64_t index, const DLTensor *value) {
  const DLTensor *output = outputOf(gpu->scope->call, index);
  if (!tkrt_fits_output(gpu->scope, index, value))
    return;
  if (isInHostMemory(output))
    tkrt_cuda_read(gpu->scope, dataOf(output), value->data,
                   tkrt_tensor_bytes(value));
  else
    copyToDevice(gpu, dataOf(output), value);
}

/// The donated argument that `value` is, wherever the caller has it.
static bool deliverDonation(Gpu *gpu, int64_t index, DLTensor value) {
  const Buffer *buffer = tkrt_cuda_find(gpu, value.data);
  // An empty array on the host is not copied, and so has no buffer.
  if (!buffer && !gpu->hasDeviceTensors &&
      tkrt_claims_donation(gpu->scope->call, index, &value)) {
    tkrt_hand_over(gpu->scope, index, value, (Owner){0});
    return true;
  }
  if (!buffer || buffer->data != value.data)
    return false;
  if (buffer->original)
    value.data = (void *)buffer->original;
  else
    value.device = gpu->device->place;
  if (!tkrt_claims_donation(gpu->scope->call, index, &value))
    return false;
  tkrt_hand_over(gpu->scope, index, value, (Owner){0});
  return true;
}

/// Whether `buffer` can be handed over as `value`, without a copy.
static bool isDeliverable(const TkCall *call, const Buffer *buffer,
                          int64_t index, const DLTensor *value) {
  if (!buffer || buffer->data != value->data)
    return false;
  if (!call->context.allocate_result)
    return buffer->isOwned;
  return buffer->result == &call->function->results[index] &&
         buffer->bytes == (size_t)tkrt_tensor_bytes(value);
}

static void deliverOnDevice(Gpu *gpu, int64_t index, DLTensor value) {
  Buffer *buffer = tkrt_cuda_find(gpu, value.data);
  if (!isDeliverable(gpu->scope->call, buffer, index, &value)) {
    if (!(buffer = allocateResult(gpu, index, value)))
      return;
    copyToDevice(gpu, buffer->data, &value);
  }
  value.data = buffer->data;
  value.device = gpu->device->place;
  Owner owner = {0};
  if (!buffer->isOwned || tkrt_cuda_disown(gpu, buffer, &owner))
    tkrt_hand_over(gpu->scope, index, value, owner);
}

static void deliverOnHost(TkScope *scope, int64_t index, DLTensor value) {
  int64_t bytes = tkrt_tensor_bytes(&value);
  void *copy = tkrt_allocate_bytes(scope, bytes);
  tkrt_cuda_read(scope, copy, value.data, bytes);
  value.data = copy;
  if (!scope->failed)
    tkrt_deliver(scope, index, value);
}

static void deliver(TkScope *scope, int64_t index, DLTensor value) {
  const TkCall *call = scope->call;
  if (outputOf(call, index)) {
    deliverInOutput(call->gpu, index, &value);
    return;
  }
  bool isTensor = isTensorResult(call, index);
  if (isTensor && deliverDonation(call->gpu, index, value))
    return;
  if (isTensor && call->gpu->hasDeviceTensors)
    deliverOnDevice(call->gpu, index, value);
  else
    deliverOnHost(scope, index, value);
}

void tkrt_cuda_return_donors(Gpu *gpu) {
  if (gpu->scope->call->shapes)
    return;
  for (const Buffer *buffer = gpu->buffers; buffer; buffer = buffer->next)
    if (buffer->isWritable && !gpu->scope->failed)
      download(gpu, (void *)buffer->original, buffer->data, buffer->bytes);
}

const DeviceMemory tkrt_cuda_memory = {getArgument, allocate, deallocate,
                                       deliver};
