//===- PyTorch.c - Reading and making PyTorch's tensors -------------------===//
//
// Nothing here is built against PyTorch. It goes through DLPack's C exchange
// API, Python attributes, and PyTorch's stable C functions, found by name.
//
//===----------------------------------------------------------------------===//

#include "Native.h"

#include "DLPack.h"

#include <dlfcn.h>

/// PyTorch's AtenTensorHandle points to one.
typedef struct Handle Handle;

/// The references are held for as long as the process lives.
static struct {
  /// Null if PyTorch is older than 2.14. A subclass of these two may override
  /// anything.
  PyObject *tensorType, *parameterType;
  PyObject *forwardMode, *incrementVersion;
  const ExchangeApi *exchange;

  /// These return 0 on success.
  int32_t (*unwrap)(PyObject *object, Handle **tensor);
  int32_t (*wrap)(Handle *tensor, void *type, PyObject **object);
  int32_t (*allocate)(int64_t rank, const int64_t *shape,
                      const int64_t *strides, int32_t dtype, int32_t deviceType,
                      int32_t deviceId, Handle **tensor);
  int32_t (*release)(Handle *tensor);
  int32_t (*getData)(Handle *tensor, void **data);
  int32_t (*getOffset)(Handle *tensor, int64_t *elements);
  int32_t (*getStorageSize)(Handle *tensor, int64_t *bytes);
  /// Null before PyTorch 2.16.
  int32_t (*isNeg)(Handle *tensor, bool *isNeg);

  int32_t (*cpu)(void);
  /// By DLPack's code and the number of bytes.
  int32_t (*dtypes[kDLBool + 1][17])(void);
} torch;

static struct {
  PyObject *currentLevel, *isConj, *isNeg, *requiresGrad;
} names;

//===----------------------------------------------------------------------===//
// Connecting
//===----------------------------------------------------------------------===//

static bool internNames(void) {
  names.currentLevel = PyUnicode_InternFromString("_current_level");
  names.isConj = PyUnicode_InternFromString("is_conj");
  names.isNeg = PyUnicode_InternFromString("is_neg");
  names.requiresGrad = PyUnicode_InternFromString("requires_grad");
  return !PyErr_Occurred();
}

static void findDTypes(void *library) {
  static const char *const kinds[] = {[kDLInt] = "int",
                                      [kDLUInt] = "uint",
                                      [kDLFloat] = "float",
                                      [kDLBfloat] = "bfloat",
                                      [kDLComplex] = "complex"};
  for (int code = 0; code <= kDLComplex; ++code)
    for (int bytes = 1; kinds[code] && bytes <= 16; bytes *= 2) {
      char name[64];
      snprintf(name, sizeof name, "aoti_torch_dtype_%s%d", kinds[code],
               8 * bytes);
      torch.dtypes[code][bytes] = dlsym(library, name);
    }
  torch.dtypes[kDLBool][1] = dlsym(library, "aoti_torch_dtype_bool");
}

static bool findFunctions(void *library) {
  torch.cpu = dlsym(library, "aoti_torch_device_type_cpu");
  torch.allocate = dlsym(library, "aoti_torch_empty_strided");
  torch.release = dlsym(library, "aoti_torch_delete_tensor_object");
  torch.getData = dlsym(library, "aoti_torch_get_data_ptr");
  torch.getOffset = dlsym(library, "aoti_torch_get_storage_offset");
  torch.getStorageSize = dlsym(library, "aoti_torch_get_storage_size");
  torch.isNeg = dlsym(library, "torch_is_neg");
  // The rest are older than these two, which came with PyTorch 2.14.
  torch.unwrap = dlsym(library, "torch_tensor_from_pyobject");
  torch.wrap = dlsym(library, "torch_tensor_to_pyobject");
  return torch.unwrap && torch.wrap;
}

static const ExchangeApi *findExchangeApi(PyObject *type) {
  OWNED PyObject *capsule =
      PyObject_GetAttrString(type, "__dlpack_c_exchange_api__");
  const ExchangeApi *api =
      capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
  PyErr_Clear();
  return api && api->major == kDLPackMajorVersion && api->describe ? api : NULL;
}

PyObject *connectPyTorch(PyObject *module, PyObject *arguments) {
  OWNED PyObject *path = NULL;
  PyObject *tensor, *parameter, *forwardMode, *incrementVersion;
  int areThreadsDefault;
  if (!PyArg_ParseTuple(arguments, "OOOOpO&", &tensor, &parameter, &forwardMode,
                        &incrementVersion, &areThreadsDefault,
                        PyUnicode_FSConverter, &path))
    return NULL;
  // Threads may race to be first.
  if (torch.forwardMode)
    return Py_NewRef(Py_None);
  if (!internNames())
    return NULL;
  torch.forwardMode = Py_NewRef(forwardMode);
  torch.incrementVersion = Py_NewRef(incrementVersion);
  void *library = dlopen(PyBytes_AsString(path), RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    return Py_NewRef(Py_None);
  findPyTorchThreads(library, areThreadsDefault);
  findDTypes(library);
  torch.exchange = findExchangeApi(tensor);
  if (torch.exchange && findFunctions(library)) {
    torch.tensorType = Py_NewRef(tensor);
    torch.parameterType = Py_NewRef(parameter);
  }
  return Py_NewRef(Py_None);
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

bool isPyTorchTensor(PyObject *object) {
  PyObject *type = (PyObject *)Py_TYPE(object);
  return type == torch.tensorType || type == torch.parameterType;
}

static PyObject *callMethod(PyObject *object, PyObject *name) {
  return PyObject_CallMethodObjArgs(object, name, NULL);
}

/// Takes the reference to an int or a bool. A failure gives `otherwise`.
static int64_t takeNumber(PyObject *answer, int64_t otherwise) {
  int64_t number = answer ? PyLong_AsLongLong(answer) : -1;
  Py_XDECREF(answer);
  if (number != -1 || !PyErr_Occurred())
    return number;
  PyErr_Clear();
  return otherwise;
}

bool requiresGradient(PyObject *tensor) {
  return takeNumber(PyObject_GetAttr(tensor, names.requiresGrad), true);
}

bool mayTensorsBeDual(void) {
  PyObject *level = PyObject_GetAttr(torch.forwardMode, names.currentLevel);
  return takeNumber(level, 0) >= 0;
}

static bool isLazyView(PyObject *object, Handle *handle, DLDataType dtype) {
  bool isNeg = true;
  if (torch.isNeg)
    torch.isNeg(handle, &isNeg);
  else
    isNeg = takeNumber(callMethod(object, names.isNeg), true);
  return isNeg || (dtype.code == kDLComplex &&
                   takeNumber(callMethod(object, names.isConj), true));
}

/// PyTorch has made sure that this does not overflow.
static int64_t countElements(const DLTensor *tensor) {
  uint64_t count = 1;
  for (int32_t i = 0; i < tensor->ndim; ++i)
    count *= tensor->shape[i];
  return (int64_t)count;
}

/// A tensor without memory exports its offset as if that were an address.
static bool isInStorage(Handle *handle, const DLTensor *tensor) {
  int64_t count = countElements(tensor), elementBytes = tensor->dtype.bits / 8;
  int64_t offset, size;
  return count == 0 || (!torch.getOffset(handle, &offset) &&
                        !torch.getStorageSize(handle, &size) &&
                        count <= size / elementBytes - offset &&
                        (intptr_t)dataOf(tensor) != offset * elementBytes);
}

bool readPyTorchTensor(Operand *operand, const Parameter *parameter) {
  DLTensor *tensor = &operand->tensor;
  if (torch.exchange->describe(operand->object, tensor)) {
    PyErr_Clear();
    return false;
  }
  const TkType *type = parameter->type;
  Handle *handle;
  if (tensor->device.device_type != kDLCPU || tensor->ndim != type->rank ||
      tensor->dtype.code != type->dtype.code ||
      tensor->dtype.bits != type->dtype.bits ||
      !isContiguousAndAligned(tensor) || torch.unwrap(operand->object, &handle))
    return false;
  bool isPlain = !isLazyView(operand->object, handle, tensor->dtype) &&
                 isInStorage(handle, tensor);
  torch.release(handle);
  return isPlain;
}

bool announceWrite(PyObject *tensor) {
  OWNED PyObject *none =
      PyObject_CallFunctionObjArgs(torch.incrementVersion, tensor, NULL);
  return none;
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// Allocates for the shape that was found. Needs no GIL.
static Handle *allocateOutput(Frame *frame, uint32_t index) {
  const TkFunction *entry = frame->function->entry;
  const TkType *type = &entry->results[index];
  int64_t *shape = frame->shapes[index], strides[TK_MAX_RANK], stride = 1;
  for (int32_t i = type->rank; i-- > 0;) {
    strides[i] = stride;
    if (__builtin_mul_overflow(stride, shape[i] ? shape[i] : 1, &stride))
      return NULL;
  }
  unsigned elementBytes = type->dtype.bits / 8;
  int32_t (*dtype)(void) = torch.dtypes[type->dtype.code][elementBytes];
  Handle *handle;
  if (!dtype || torch.allocate(type->rank, shape, strides, dtype(), torch.cpu(),
                               -1, &handle))
    return NULL;

  uint32_t position = entry->num_arguments + index;
  DLTensor *output = &frame->operands[position].tensor;
  *output = (DLTensor){.device = {kDLCPU, 0},
                       .ndim = type->rank,
                       .dtype = type->dtype,
                       .shape = shape};
  torch.getData(handle, &output->data);
  populatePages(output->data, countElements(output) * elementBytes,
                &frame->context);
  frame->tensors[position] = output;
  return handle;
}

static PyObject *wrapOutputs(uint32_t count, Handle *const *handles) {
  OWNED PyObject *tuple = PyTuple_New(count);
  for (uint32_t i = 0; tuple && i < count; ++i) {
    PyObject *tensor;
    if (torch.wrap(handles[i], NULL, &tensor))
      return PyErr_NoMemory();
    PyTuple_SetItem(tuple, i, tensor);
  }
  return Py_XNewRef(tuple);
}

PyObject *runIntoPyTorchTensors(Frame *frame) {
  if (!torch.tensorType)
    return Py_NewRef(Py_NotImplemented);
  uint32_t count = frame->function->entry->num_results, allocated = 0;
  Handle *handles[count + 1];
  usePyTorchHeap(&frame->context);
  PyThreadState *thread = PyEval_SaveThread();
  TkStatus status = findShapes(frame);
  for (; !status && allocated < count; ++allocated) {
    handles[allocated] = allocateOutput(frame, allocated);
    if (!handles[allocated])
      break;
  }
  if (!status && allocated == count)
    status = runFunction(frame);
  PyEval_RestoreThread(thread);

  // If PyTorch would not allocate, Python asks again, and learns why.
  PyObject *answer = status              ? raiseFailure(frame)
                     : allocated < count ? Py_NewRef(Py_NotImplemented)
                                         : wrapOutputs(count, handles);
  while (allocated > 0)
    torch.release(handles[--allocated]);
  return answer;
}
