//===- Frame.c - Running one call, and taking its results -----------------===//

#include "Native.h"

bool openFrame(Frame *frame, Function *function) {
  frame->function = function;
  frame->operands = NULL;
  if (!function->entry) {
    raiseError("the function is not from a module");
    return false;
  }
  size_t count = function->numParameters;
  size_t results = function->entry->num_results;
  size_t pointers = count + 2 * results;
  frame->operands =
      PyMem_Malloc(count * sizeof(Operand) + pointers * sizeof(void *) +
                   function->numResultSizes * sizeof(int64_t));
  if (!frame->operands) {
    PyErr_NoMemory();
    return false;
  }
  frame->tensors = (const DLTensor **)(frame->operands + count);
  frame->results = (DLManagedTensor **)(frame->tensors + count);
  frame->shapes = (int64_t **)(frame->results + results);
  frame->context = sharedContext;

  for (size_t i = 0; i < count; ++i) {
    frame->operands[i].object = NULL;
    frame->tensors[i] = NULL;
  }
  int64_t *sizes = (int64_t *)(frame->shapes + results);
  for (size_t i = 0; i < results; ++i) {
    frame->results[i] = NULL;
    frame->shapes[i] = sizes;
    sizes += function->entry->results[i].rank;
  }
  return true;
}

void closeFrame(Frame *frame) {
  if (!frame->operands)
    return;
  for (uint32_t i = 0; i < frame->function->entry->num_results; ++i)
    if (frame->results[i])
      frame->results[i]->deleter(frame->results[i]);
  PyMem_Free(frame->operands);
}

TkStatus runFunction(Frame *frame) {
  const TkFunction *entry = frame->function->entry;
  return entry->library->api->call(
      entry, frame->tensors, frame->tensors + entry->num_arguments,
      frame->results, &frame->context, &frame->error);
}

TkStatus findShapes(Frame *frame) {
  const TkFunction *entry = frame->function->entry;
  return entry->library->api->result_shapes(
      entry, frame->tensors, frame->shapes, &frame->context, &frame->error);
}

PyObject *callHook(Function *function, const char *name, PyObject *first,
                   PyObject *second) {
  OWNED PyObject *key = PyUnicode_InternFromString(name);
  return key ? PyObject_CallMethodObjArgs(&function->base, key, first, second,
                                          NULL)
             : NULL;
}

PyObject *raiseFailure(const Frame *frame) {
  OWNED PyObject *text = decode(frame->error.message);
  OWNED PyObject *message =
      text ? callHook(frame->function, "_reword", text, NULL) : NULL;
  if (message)
    PyErr_SetObject(errorType, message);
  return NULL;
}

/// The position of the donated argument that holds `result`, or else -1.
static int64_t findDonor(const Frame *frame, const DLTensor *result) {
  const Function *function = frame->function;
  for (uint32_t i = 0; i < function->entry->num_arguments; ++i)
    if (function->parameters[i].isWritten &&
        dataOf(frame->tensors[i]) == result->data)
      return i;
  return -1;
}

static bool isSameArray(const Operand *donor, const DLTensor *result) {
  const DLTensor *tensor = &donor->tensor;
  if (!PyArray_CheckExact(donor->object) || tensor->ndim != result->ndim ||
      tensor->dtype.code != result->dtype.code ||
      tensor->dtype.bits != result->dtype.bits)
    return false;
  for (int32_t i = 0; i < result->ndim; ++i)
    if (tensor->shape[i] != result->shape[i])
      return false;
  return true;
}

PyObject *takeResult(Frame *frame, uint32_t index) {
  const Function *function = frame->function;
  uint32_t position = function->entry->num_arguments + index;
  DLManagedTensor *result = frame->results[index];
  if (!result)
    return Py_NewRef(frame->operands[position].object);
  frame->results[index] = NULL;
  OWNED PyObject *capsule = wrapResult(result);
  if (!capsule || result->dl_tensor.device.device_type != kDLCPU)
    return Py_XNewRef(capsule);

  DLTensor tensor = result->dl_tensor;
  tensor.strides = NULL;
  PyObject *owner = capsule;
  int64_t donor = function->hasDonation ? findDonor(frame, &tensor) : -1;
  if (donor >= 0) {
    owner = frame->operands[donor].object;
    if (isSameArray(&frame->operands[donor], &tensor))
      return Py_NewRef(owner);
  }
  return viewAsArray(&tensor, function->parameters[position].dtype, owner,
                     /*isWritable=*/true);
}

PyObject *takeResults(Frame *frame) {
  uint32_t count = frame->function->entry->num_results;
  OWNED PyObject *tuple = PyTuple_New(count);
  for (uint32_t i = 0; tuple && i < count; ++i) {
    PyObject *result = takeResult(frame, i);
    if (!result)
      return NULL;
    PyTuple_SetItem(tuple, i, result);
  }
  return Py_XNewRef(tuple);
}
