//===- Tensors.c - Checking what the caller passes ------------------------===//

#include "Runtime.h"

#include <inttypes.h>

int64_t tkrt_count_bytes(int64_t elementBytes, int64_t rank,
                         const int64_t *shape) {
  int64_t bytes = elementBytes;
  bool overflows = false, empty = false;
  for (int64_t i = 0; i < rank; ++i) {
    if (shape[i] < 0)
      return -1;
    empty |= shape[i] == 0;
    overflows |= __builtin_mul_overflow(bytes, shape[i], &bytes);
  }
  return overflows && !empty ? -1 : bytes;
}

int64_t tkrt_tensor_bytes(const DLTensor *tensor) {
  return tkrt_count_bytes(tensor->dtype.bits / 8, tensor->ndim, tensor->shape);
}

static bool hasType(const DLTensor *tensor, const TkType *type) {
  DLDataType dtype = tensor->dtype;
  if (dtype.code != type->dtype.code || dtype.bits != type->dtype.bits ||
      dtype.lanes != 1 || tensor->ndim != type->rank)
    return false;
  for (int32_t i = 0; i < type->rank; ++i)
    if (type->shape[i] != TK_DYNAMIC && type->shape[i] != tensor->shape[i])
      return false;
  return true;
}

/// The stride of a dimension of size 1 is never used, so it may be anything.
static bool isContiguous(const DLTensor *tensor) {
  int64_t stride = 1;
  for (int32_t i = tensor->ndim; tensor->strides && i-- > 0;) {
    if (tensor->shape[i] != 1 && tensor->strides[i] != stride)
      return false;
    stride *= tensor->shape[i];
  }
  return true;
}

static bool isAligned(const DLTensor *tensor) {
  unsigned parts = tensor->dtype.code == kDLComplex ? 2 : 1;
  return (uintptr_t)dataOf(tensor) % (tensor->dtype.bits / 8 / parts) == 0;
}

const DLTensor *tkrt_tensor_at(const TkCall *call, uint32_t position) {
  uint32_t arguments = call->function->num_arguments;
  if (position >= arguments)
    return outputOf(call, position - arguments);
  return call->arguments ? call->arguments[position] : NULL;
}

static void appendName(const TkCall *call, uint32_t position) {
  const TkFunction *function = call->function;
  if (position >= function->num_arguments)
    tkrt_append(call->error, "output %u", position - function->num_arguments);
  else if (function->arguments[position].flags & TK_DONATED)
    tkrt_append(call->error, "donated argument %u", position);
  else
    tkrt_append(call->error, "argument %u", position);
}

/// Starts the message with the tensor's name; a longer `problem` can follow.
static TkStatus refuse(const TkCall *call, uint32_t position,
                       const char *problem) {
  call->error->message[0] = '\0';
  appendName(call, position);
  tkrt_append(call->error, " of '%s' %s", call->function->name, problem);
  return TK_INVALID_ARGUMENT;
}

static TkStatus validateTensor(const TkCall *call, uint32_t position,
                               const TkType *type) {
  const DLTensor *tensor = tkrt_tensor_at(call, position);
  if (!tensor)
    return refuse(call, position, "is missing");
  if (tensor->ndim < 0 || tensor->ndim > TK_MAX_RANK ||
      (tensor->ndim > 0 && !tensor->shape))
    return refuse(call, position, "has no valid rank and shape");
  if (!hasType(tensor, type)) {
    refuse(call, position, "must be ");
    tkrt_append_type(call->error, type->dtype, type->rank, type->shape);
    tkrt_append(call->error, ", but is ");
    tkrt_append_type(call->error, tensor->dtype, tensor->ndim, tensor->shape);
    return TK_INVALID_ARGUMENT;
  }
  const TkDeviceApi *device = call->function->library->device;
  if (!isInHostMemory(tensor) && !device)
    return refuse(call, position, "is not in host memory");
  int32_t place = isManaged(tensor) ? kDLCUDA : tensor->device.device_type;
  if (!isInHostMemory(tensor) && place != device->device_type) {
    refuse(call, position, "is on a device that this target cannot use: ");
    tkrt_append(call->error, "%s", call->function->library->target);
    return TK_INVALID_ARGUMENT;
  }

  int64_t bytes = tkrt_tensor_bytes(tensor);
  if (bytes < 0)
    return refuse(call, position, "has a negative size, or is too large");
  if (bytes == 0)
    return TK_OK;
  if (!tensor->data)
    return refuse(call, position, "has null data");
  if (!isContiguous(tensor))
    return refuse(call, position, "is not contiguous and row-major");
  if (!isAligned(tensor))
    return refuse(call, position, "is not aligned for its element type");
  return TK_OK;
}

static bool overlap(const DLTensor *lhs, const DLTensor *rhs) {
  uintptr_t left = (uintptr_t)dataOf(lhs), right = (uintptr_t)dataOf(rhs);
  uint64_t leftBytes = tkrt_tensor_bytes(lhs);
  uint64_t rightBytes = tkrt_tensor_bytes(rhs);
  return leftBytes && rightBytes &&
         (left - right < rightBytes || right - left < leftBytes);
}

static TkStatus validateWritable(const TkCall *call, uint32_t position) {
  const TkFunction *function = call->function;
  for (uint32_t i = 0; i < function->num_arguments + function->num_results;
       ++i) {
    const DLTensor *other = tkrt_tensor_at(call, i);
    if (i == position || !other ||
        !overlap(tkrt_tensor_at(call, position), other))
      continue;
    refuse(call, position, "overlaps ");
    appendName(call, i);
    return TK_INVALID_ARGUMENT;
  }
  return TK_OK;
}

TkStatus tkrt_validate(const TkCall *call) {
  const TkFunction *function = call->function;
  uint32_t arguments = function->num_arguments;
  TkStatus status = TK_OK;
  for (uint32_t i = 0; !status && i < arguments; ++i)
    status = validateTensor(call, i, &function->arguments[i]);
  if (call->shapes)
    return status;

  for (uint32_t i = 0; !status && i < function->num_results; ++i)
    if (outputOf(call, i) || !call->results)
      status = validateTensor(call, arguments + i, &function->results[i]);
  for (uint32_t i = 0; !status && i < arguments; ++i)
    if (function->arguments[i].flags & TK_DONATED)
      status = validateWritable(call, i);
  for (uint32_t i = 0; !status && i < function->num_results; ++i)
    if (outputOf(call, i))
      status = validateWritable(call, arguments + i);
  return status;
}
