//===- Tensor.c - Between DLPack's capsules and NumPy's arrays ------------===//
//
// np.from_dlpack would not do: it has no bf16, and its arrays are read-only.
//
//===----------------------------------------------------------------------===//

#include "Native.h"

#include "DLPack.h"

static const char legacyName[] = "dltensor";
static const char versionedName[] = "dltensor_versioned";

static bool isEmpty(const DLTensor *tensor) {
  for (int32_t i = 0; i < tensor->ndim; ++i)
    if (tensor->shape[i] == 0)
      return true;
  return false;
}

bool isContiguousAndAligned(const DLTensor *tensor) {
  uint64_t stride = 1;
  for (int32_t i = tensor->ndim; tensor->strides && i-- > 0;) {
    if (tensor->shape[i] != 1 && (uint64_t)tensor->strides[i] != stride)
      return isEmpty(tensor);
    stride *= tensor->shape[i];
  }
  unsigned parts = tensor->dtype.code == kDLComplex ? 2 : 1;
  uintptr_t alignment = tensor->dtype.bits / 8 / parts;
  return ((uintptr_t)dataOf(tensor) & (alignment - 1)) == 0;
}

/// A consumer renames the capsule, and calls the deleter itself.
static void deleteUnlessConsumed(PyObject *capsule) {
  if (PyCapsule_GetName(capsule) != legacyName)
    return;
  DLManagedTensor *result = PyCapsule_GetPointer(capsule, legacyName);
  result->deleter(result);
}

PyObject *wrapResult(DLManagedTensor *result) {
  PyObject *capsule = PyCapsule_New(result, legacyName, deleteUnlessConsumed);
  if (!capsule)
    result->deleter(result);
  return capsule;
}

/// Turns NumPy's ValueError into tk_mlir.Error.
static PyObject *refuseShape(const DLTensor *tensor) {
  if (!PyErr_ExceptionMatches(PyExc_ValueError))
    return NULL;
  OWNED PyObject *type = NULL;
  OWNED PyObject *cause = NULL;
  OWNED PyObject *traceback = NULL;
  PyErr_Fetch(&type, &cause, &traceback);
  OWNED PyObject *shape = tupleOfSizes(tensor->ndim, tensor->shape);
  return shape ? PyErr_Format(errorType, "NumPy has no array of shape %S: %S",
                              shape, cause)
               : NULL;
}

PyObject *viewAsArray(const DLTensor *tensor, PyArray_Descr *dtype,
                      PyObject *owner, bool isWritable) {
  char *data = dataOf(tensor);
  if (!data && !isEmpty(tensor))
    return raiseError("the tensor has null data");
  npy_intp strides[TK_MAX_RANK];
  bool hasStrides = data && tensor->strides;
  for (int32_t i = 0; hasStrides && i < tensor->ndim; ++i)
    strides[i] = (uint64_t)tensor->strides[i] * (tensor->dtype.bits / 8);

  // Unlike the macro, this knows whether the running Python has made it
  // immortal.
  Py_IncRef((PyObject *)dtype);
  OWNED PyObject *array = PyArray_NewFromDescr(
      &PyArray_Type, dtype, tensor->ndim, (npy_intp *)tensor->shape,
      hasStrides ? strides : NULL, data,
      data && isWritable ? NPY_ARRAY_WRITEABLE : 0, NULL);
  if (!array)
    return refuseShape(tensor);
  if (data && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)))
    return NULL;
  return Py_NewRef(array);
}

//===----------------------------------------------------------------------===//
// The class Tensor
//===----------------------------------------------------------------------===//

/// The capsule is never marked as consumed, so it calls the deleter.
static bool readCapsule(Tensor *self, PyObject *capsule) {
  const DLTensor *tensor;
  if (PyCapsule_IsValid(capsule, versionedName)) {
    const VersionedTensor *managed =
        PyCapsule_GetPointer(capsule, versionedName);
    if (managed->major != kDLPackMajorVersion)
      return PyErr_Format(errorType, "DLPack %u is not supported",
                          managed->major);
    self->isVersioned = true;
    self->flags = managed->flags;
    tensor = &managed->tensor;
  } else if (PyCapsule_IsValid(capsule, legacyName)) {
    tensor = PyCapsule_GetPointer(capsule, legacyName);
  } else {
    return raiseError("its __dlpack__ gave no capsule of an unused tensor");
  }
  if (tensor->ndim < 0 || tensor->ndim > TK_MAX_RANK ||
      (tensor->ndim > 0 && !tensor->shape))
    return raiseError("the tensor has no valid rank and shape");
  self->tensor = *tensor;
  return true;
}

static int64_t strideOf(const DLTensor *tensor, int32_t axis) {
  if (tensor->strides)
    return tensor->strides[axis];
  uint64_t stride = 1;
  while (++axis < tensor->ndim)
    stride *= tensor->shape[axis];
  return (int64_t)stride;
}

static bool readTransposed(Tensor *self, PyObject *source, PyObject *axes) {
  if (!PyObject_TypeCheck(source, tensorType))
    return raiseError("only a tensor can be transposed");
  const Tensor *original = (Tensor *)source;
  int32_t rank = original->tensor.ndim;
  PyMem_Free(self->sizes);
  self->sizes = PyMem_Calloc(2 * rank, sizeof(int64_t));
  if (!self->sizes)
    return PyErr_NoMemory();
  uint64_t seen = 0;
  for (int32_t i = 0; i < rank; ++i) {
    PyObject *item = PyTuple_GetItem(axes, i);
    unsigned long axis = item ? PyLong_AsLong(item) : -1;
    if (axis >= (unsigned long)rank || seen >> axis & 1)
      return raiseError("the axes are no permutation of the tensor's");
    seen |= UINT64_C(1) << axis;
    self->sizes[i] = original->tensor.shape[axis];
    self->sizes[rank + i] = strideOf(&original->tensor, axis);
  }
  self->tensor = original->tensor;
  self->tensor.shape = self->sizes;
  self->tensor.strides = self->sizes + rank;
  self->isVersioned = original->isVersioned;
  self->flags = original->flags;
  return true;
}

static int initTensor(Tensor *self, PyObject *arguments, PyObject *keywords) {
  PyObject *source, *axes = NULL;
  if (self->source)
    raiseError("a tensor is made once");
  else if (PyArg_ParseTuple(arguments, "O|O!", &source, &PyTuple_Type, &axes) &&
           (axes ? readTransposed(self, source, axes)
                 : readCapsule(self, source)))
    self->source = Py_NewRef(source);
  return PyErr_Occurred() ? -1 : 0;
}

static void deleteTensor(Tensor *self) {
  Py_XDECREF(self->source);
  PyMem_Free(self->sizes);
  freeObject(&self->base);
}

static PyObject *getAddress(Tensor *self, void *unused) {
  return PyLong_FromVoidPtr(dataOf(&self->tensor));
}

static PyObject *getDevice(Tensor *self, void *unused) {
  DLDevice device = self->tensor.device;
  return Py_BuildValue("ii", device.device_type, device.device_id);
}

static PyObject *getElement(Tensor *self, void *unused) {
  DLDataType dtype = self->tensor.dtype;
  return Py_BuildValue("BBH", dtype.code, dtype.bits, dtype.lanes);
}

static PyObject *getShape(Tensor *self, void *unused) {
  return tupleOfSizes(self->tensor.ndim, self->tensor.shape);
}

static PyObject *getStrides(Tensor *self, void *unused) {
  const int64_t *strides = self->tensor.strides;
  return strides ? tupleOfSizes(self->tensor.ndim, strides)
                 : Py_NewRef(Py_None);
}

static PyObject *getRank(Tensor *self, void *unused) {
  return PyLong_FromLong(self->tensor.ndim);
}

static PyObject *isVersioned(Tensor *self, void *unused) {
  return PyBool_FromLong(self->isVersioned);
}

static PyObject *isReadOnly(Tensor *self, void *unused) {
  return PyBool_FromLong(self->flags & kReadOnlyFlag);
}

static PyObject *isCopy(Tensor *self, void *unused) {
  return PyBool_FromLong(self->flags & kCopiedFlag);
}

static PyObject *isOnHost(Tensor *self, PyObject *unused) {
  int32_t type = self->tensor.device.device_type;
  return PyBool_FromLong(type == kDLCPU || type == kDLCUDAHost);
}

static PyObject *isPlain(Tensor *self, PyObject *unused) {
  return PyBool_FromLong(isContiguousAndAligned(&self->tensor));
}

static PyObject *view(Tensor *self, PyObject *arguments) {
  PyArray_Descr *dtype;
  int isWritable;
  if (!PyArg_ParseTuple(arguments, "O!p", &PyArrayDescr_Type, &dtype,
                        &isWritable))
    return NULL;
  return viewAsArray(&self->tensor, dtype, &self->base, isWritable);
}

static PyGetSetDef properties[] = {
    {.name = "address", .get = (getter)getAddress},
    {.name = "device", .get = (getter)getDevice},
    {.name = "element", .get = (getter)getElement},
    {.name = "is_copy", .get = (getter)isCopy},
    {.name = "is_read_only", .get = (getter)isReadOnly},
    {.name = "is_versioned", .get = (getter)isVersioned},
    {.name = "ndim", .get = (getter)getRank},
    {.name = "shape", .get = (getter)getShape},
    {.name = "strides", .get = (getter)getStrides},
    {0},
};

static PyMethodDef methods[] = {
    {"is_on_host", METHOD(isOnHost), METH_NOARGS, NULL},
    {"is_plain", METHOD(isPlain), METH_NOARGS, NULL},
    {"view", METHOD(view), METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_init, initTensor},
    {Py_tp_dealloc, deleteTensor},
    {Py_tp_getset, properties},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec tensorSpec = {.name = "tk_mlir._native.Tensor",
                          .basicsize = sizeof(Tensor),
                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                          .slots = slots};
