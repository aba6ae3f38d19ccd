//===- Results.c - Handing results to the caller --------------------------===//
//
// A result is copied only if it is not already in its output buffer, a donated
// argument or an allocation of its own: that is, if it is a constant, a
// read-only argument, or the same buffer as an earlier result.
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct Result {
  DLManagedTensor managed;
  Owner owner;
  int64_t shapeAndStrides[];
} Result;

bool tkrt_claims_donation(const TkCall *call, int64_t index,
                          const DLTensor *value) {
  for (int64_t i = 0; i < index; ++i)
    if (call->results[i] && call->results[i]->dl_tensor.data == value->data)
      return false;
  for (uint32_t i = 0; i < call->function->num_arguments; ++i)
    if (call->function->arguments[i].flags & TK_DONATED &&
        dataOf(call->arguments[i]) == value->data &&
        tkrt_tensor_bytes(call->arguments[i]) == tkrt_tensor_bytes(value))
      return true;
  return false;
}

static void copyData(void *to, const DLTensor *value) {
  int64_t bytes = tkrt_tensor_bytes(value);
  if (bytes > 0 && to != value->data)
    memcpy(to, value->data, bytes);
}

static void release(Owner owner) {
  if (owner.deallocate)
    owner.deallocate(owner.allocator, owner.memory, owner.bytes);
}

static void deleteResult(DLManagedTensor *managed) {
  Result *result = managed->manager_ctx;
  release(result->owner);
  free(result);
}

void tkrt_hand_over(TkScope *scope, int64_t index, DLTensor value,
                    Owner owner) {
  Result *result = malloc(sizeof(Result) + 2 * sizeof(int64_t) * value.ndim);
  if (!result) {
    release(owner);
    tkrt_abandon(scope, TK_OUT_OF_MEMORY, &(TkError){"out of memory"});
    return;
  }
  result->owner = owner;
  int64_t *shape = result->shapeAndStrides, *strides = shape + value.ndim;
  uint64_t stride = 1;
  for (int32_t i = value.ndim; i-- > 0; stride *= shape[i]) {
    shape[i] = value.shape[i];
    strides[i] = (int64_t)stride;
  }
  value.shape = shape;
  value.strides = strides;
  result->managed = (DLManagedTensor){value, result, deleteResult};
  scope->call->results[index] = &result->managed;
}

static void returnManaged(TkScope *scope, int64_t index, DLTensor value) {
  TkCall *call = scope->call;
  Block *block = tkrt_adopt(call, value.data);
  if (!block && tkrt_claims_donation(call, index, &value)) {
    tkrt_hand_over(scope, index, value, (Owner){0});
    return;
  }
  if (!block) {
    void *copy = tkrt_allocate_bytes(scope, tkrt_tensor_bytes(&value));
    if (!copy)
      return;
    copyData(copy, &value);
    value.data = copy;
    block = tkrt_adopt(call, copy);
  }
  tkrt_hand_over(scope, index, value,
                 (Owner){call->context.deallocate, call->context.allocator,
                         block, block->bytes});
}

bool tkrt_fits_output(TkScope *scope, int64_t index, const DLTensor *value) {
  const DLTensor *output = outputOf(scope->call, index);
  if (value->ndim == 0 ||
      memcmp(output->shape, value->shape, sizeof(int64_t) * value->ndim) == 0)
    return true;
  TkError error = {""};
  tkrt_append(&error, "output %" PRId64 " of '%s' must be ", index,
              scope->call->function->name);
  tkrt_append_type(&error, value->dtype, value->ndim, value->shape);
  tkrt_append(&error, ", but is ");
  tkrt_append_type(&error, output->dtype, output->ndim, output->shape);
  tkrt_abandon(scope, TK_INVALID_ARGUMENT, &error);
  return false;
}

/// A shape function returns one vector of sizes for each result.
static void returnShape(TkScope *scope, int64_t index, const int64_t *sizes) {
  for (int32_t i = 0; i < scope->call->function->results[index].rank; ++i) {
    if (sizes[i] < 0) {
      tkrt_fail(scope, "result {} would have the negative size {}", 2, index,
                sizes[i]);
      return;
    }
    scope->call->shapes[index][i] = sizes[i];
  }
}

void tkrt_deliver(TkScope *scope, int64_t index, DLTensor value) {
  const DLTensor *output = outputOf(scope->call, index);
  if (scope->call->shapes)
    returnShape(scope, index, value.data);
  else if (!output)
    returnManaged(scope, index, value);
  else if (tkrt_fits_output(scope, index, &value))
    copyData(dataOf(output), &value);
}

void tkrt_return(TkScope *scope, int64_t result, void *data, int64_t rank,
                 ...) {
  // An earlier result that failed has been freed, and may be this same buffer.
  if (scope->failed)
    return;
  int64_t shape[TK_MAX_RANK];
  va_list sizes;
  va_start(sizes, rank);
  for (int64_t i = 0; i < rank; ++i)
    shape[i] = va_arg(sizes, int64_t);
  va_end(sizes);

  const TkCall *call = scope->call;
  DLTensor value = {.data = data,
                    .device = {kDLCPU, 0},
                    .ndim = (int32_t)rank,
                    .dtype = call->function->results[result].dtype,
                    .shape = shape};
  if (call->shapes)
    value.dtype = (DLDataType){kDLInt, 64, 1};
  if (call->deviceMemory)
    call->deviceMemory->deliver(scope, result, value);
  else
    tkrt_deliver(scope, result, value);
}
