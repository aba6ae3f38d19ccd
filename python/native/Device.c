//===- Device.c - The context of a call on device tensors -----------------===//

#include "Native.h"

/// An exception stays set, for the call to raise.
static int allocateResult(void *allocate, uint32_t index, DLTensor *tensor) {
  PyGILState_STATE state = PyGILState_Ensure();
  PyObject *address = PyObject_CallFunction(
      allocate, "IN", index, tupleOfSizes(tensor->ndim, tensor->shape));
  bool hasFailed = !address || !readAddress(address, &tensor->data);
  Py_XDECREF(address);
  PyGILState_Release(state);
  return hasFailed;
}

int readDeviceContext(PyObject *fields, TkContext *context) {
  if (fields == Py_None)
    return true;
  context->allocate_result = allocateResult;
  return PyArg_ParseTuple(fields, "O&O&O", readAddress, &context->stream,
                          readAddress, &context->deferred,
                          &context->result_allocator);
}
