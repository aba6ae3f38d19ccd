//===- Function.c - The base class of tk_mlir.Function --------------------===//

#include "Native.h"

static bool runWithoutGil(Frame *frame, TkStatus (*run)(Frame *)) {
  PyThreadState *thread = PyEval_SaveThread();
  TkStatus status = run(frame);
  PyEval_RestoreThread(thread);
  // The allocator of a device's results may have raised.
  if (status && !PyErr_Occurred())
    raiseFailure(frame);
  return !status;
}

//===----------------------------------------------------------------------===//
// Calls on plain operands
//===----------------------------------------------------------------------===//

bool setArguments(Frame *frame, PyObject *const *arguments, Py_ssize_t count) {
  if (count != frame->function->entry->num_arguments)
    return false;
  for (Py_ssize_t i = 0; i < count; ++i)
    frame->operands[i].object = arguments[i];
  return true;
}

bool setOutputs(Frame *frame, PyObject *out) {
  if (out == Py_None)
    return true;
  const TkFunction *entry = frame->function->entry;
  bool isTuple = PyTuple_Check(out);
  if ((isTuple ? PyTuple_Size(out) : 1) != entry->num_results)
    return false;
  for (uint32_t i = 0; i < entry->num_results; ++i) {
    PyObject *output = isTuple ? PyTuple_GetItem(out, i) : out;
    if (output != Py_None)
      frame->operands[entry->num_arguments + i].object = output;
  }
  return true;
}

bool readOperands(Frame *frame, bool isWithinPyTorch) {
  bool hasPyTorchTensor = false;
  for (uint32_t i = 0; i < frame->function->numParameters; ++i) {
    const Parameter *parameter = &frame->function->parameters[i];
    Operand *operand = &frame->operands[i];
    if (!operand->object)
      continue;
    bool isPlain;
    if (PyArray_CheckExact(operand->object)) {
      isPlain = readArray(operand, parameter);
    } else if (isPyTorchTensor(operand->object)) {
      hasPyTorchTensor = true;
      isPlain = (isWithinPyTorch || !requiresGradient(operand->object)) &&
                readPyTorchTensor(operand, parameter);
    } else {
      isPlain = readScalar(operand, parameter);
    }
    if (!isPlain)
      return false;
    frame->tensors[i] = &operand->tensor;
  }
  if (hasPyTorchTensor && !isWithinPyTorch && mayTensorsBeDual())
    return false;
  if (isWithinPyTorch || (hasPyTorchTensor && arePyTorchThreadsDefault()))
    usePyTorchThreads(&frame->context);
  return true;
}

/// An array may view a PyTorch tensor, unless NumPy or a capsule owns its data.
static bool mayViewTensor(PyObject *array) {
  PyObject *owner = array;
  while (owner && PyArray_Check(owner))
    owner = PyArray_BASE((PyArrayObject *)owner);
  return owner && !PyCapsule_CheckExact(owner);
}

static bool announceWrites(const Frame *frame) {
  Function *function = frame->function;
  for (uint32_t i = 0; i < function->numParameters; ++i) {
    PyObject *object = frame->operands[i].object;
    if (!object || !function->parameters[i].isWritten)
      continue;
    if (isPyTorchTensor(object)) {
      if (!announceWrite(object))
        return false;
    } else if (mayViewTensor(object)) {
      OWNED PyObject *none = callHook(function, "_will_write", object, NULL);
      if (!none)
        return false;
    }
  }
  return true;
}

PyObject *finishPlainCall(Frame *frame) {
  if (!announceWrites(frame) || !runWithoutGil(frame, runFunction))
    return NULL;
  switch (frame->function->entry->num_results) {
  case 0:
    return Py_NewRef(Py_None);
  case 1:
    return takeResult(frame, 0);
  default:
    return takeResults(frame);
  }
}

/// The value of the one keyword, `out`.
static PyObject *readKeywords(PyObject *keywords) {
  PyObject *name, *out = Py_None;
  for (Py_ssize_t i = 0; keywords && PyDict_Next(keywords, &i, &name, &out);)
    if (!PyUnicode_Check(name) || PyUnicode_CompareWithASCIIString(name, "out"))
      return PyErr_Format(
          PyExc_TypeError,
          "Function.__call__() got an unexpected keyword argument %R", name);
  return out;
}

static PyObject *call(Function *self, PyObject *arguments, PyObject *keywords) {
  FRAME frame;
  if (!openFrame(&frame, self))
    return NULL;
  OWNED PyObject *out = Py_XNewRef(readKeywords(keywords));
  if (!out)
    return NULL;
  Py_ssize_t count = PyTuple_Size(arguments);
  if (count == self->entry->num_arguments) {
    for (Py_ssize_t i = 0; i < count; ++i)
      frame.operands[i].object = PyTuple_GetItem(arguments, i);
    if (setOutputs(&frame, out) && readOperands(&frame, false))
      return finishPlainCall(&frame);
  }
  return callHook(self, "_prepare_and_call", arguments, out);
}

static PyObject *callWithinPyTorch(Function *self, PyObject *const *arguments,
                                   Py_ssize_t count) {
  FRAME frame;
  if (!openFrame(&frame, self))
    return NULL;
  if (!self->hasDonation && setArguments(&frame, arguments, count) &&
      readOperands(&frame, true))
    return runIntoPyTorchTensors(&frame);
  return Py_NewRef(Py_NotImplemented);
}

//===----------------------------------------------------------------------===//
// Calls on operands that Python has prepared
//===----------------------------------------------------------------------===//

static bool readPreparedOperand(PyObject *item, Operand *operand) {
  if (PyObject_TypeCheck(item, tensorType)) {
    operand->object = item;
    operand->tensor = ((Tensor *)item)->tensor;
    return true;
  }
  DLDataType dtype = {.lanes = 1};
  if (!PyArg_Parse(item, "(O!bb)", &PyArray_Type, &operand->object, &dtype.code,
                   &dtype.bits))
    return false;
  describeArray((PyArrayObject *)operand->object, dtype, &operand->tensor);
  return true;
}

static bool readPrepared(Frame *frame, PyObject *arguments) {
  PyObject *operands;
  int usesPyTorchThreads;
  TkContext *context = &frame->context;
  if (!PyArg_ParseTuple(arguments, "O!pO&", &PyTuple_Type, &operands,
                        &usesPyTorchThreads, readDeviceContext, context))
    return false;
  if (usesPyTorchThreads)
    usePyTorchThreads(context);
  for (uint32_t i = 0; i < frame->function->numParameters; ++i) {
    PyObject *item = PyTuple_GetItem(operands, i);
    if (item == Py_None)
      continue;
    if (!item || !readPreparedOperand(item, &frame->operands[i]))
      return false;
    frame->tensors[i] = &frame->operands[i].tensor;
  }
  return true;
}

static PyObject *runPrepared(Function *self, PyObject *arguments) {
  FRAME frame;
  if (!openFrame(&frame, self) || !readPrepared(&frame, arguments) ||
      !runWithoutGil(&frame, runFunction))
    return NULL;
  return takeResults(&frame);
}

static PyObject *findPreparedShapes(Function *self, PyObject *arguments) {
  FRAME frame;
  if (!openFrame(&frame, self) || !readPrepared(&frame, arguments) ||
      !runWithoutGil(&frame, findShapes))
    return NULL;
  const TkFunction *entry = self->entry;
  OWNED PyObject *shapes = PyTuple_New(entry->num_results);
  for (uint32_t i = 0; shapes && i < entry->num_results; ++i) {
    PyObject *shape = tupleOfSizes(entry->results[i].rank, frame.shapes[i]);
    if (!shape)
      return NULL;
    PyTuple_SetItem(shapes, i, shape);
  }
  return Py_XNewRef(shapes);
}

//===----------------------------------------------------------------------===//
// The class
//===----------------------------------------------------------------------===//

static bool addParameter(Function *self, const TkFunction *entry,
                         PyObject *dtype) {
  uint32_t position = self->numParameters;
  bool isResult = position >= entry->num_arguments;
  const TkType *type = isResult
                           ? &entry->results[position - entry->num_arguments]
                           : &entry->arguments[position];
  Parameter *parameter = &self->parameters[position];
  if (!dtype || !PyArray_DescrConverter(dtype, &parameter->dtype))
    return false;
  ++self->numParameters;
  parameter->type = type;
  parameter->isWritten = isResult || type->flags & TK_DONATED;
  if (isResult)
    self->numResultSizes += type->rank;
  else
    self->hasDonation |= parameter->isWritten;
  return true;
}

static int initFunction(Function *self, PyObject *arguments,
                        PyObject *keywords) {
  Library *library;
  unsigned index;
  PyObject *dtypes;
  if (!PyArg_ParseTuple(arguments, "O!IO!", libraryType, &library, &index,
                        &PyList_Type, &dtypes))
    return -1;
  if (self->parameters || index >= library->table->num_functions) {
    raiseError("a function is made once, by its module");
    return -1;
  }
  const TkFunction *entry = &library->table->functions[index];
  uint32_t count = entry->num_arguments + entry->num_results;
  self->parameters = PyMem_Calloc(count, sizeof(Parameter));
  if (!self->parameters) {
    PyErr_NoMemory();
    return -1;
  }
  for (uint32_t i = 0; i < count; ++i)
    if (!addParameter(self, entry, PyList_GetItem(dtypes, i)))
      return -1;
  self->entry = entry;
  return 0;
}

static void deleteFunction(Function *self) {
  for (uint32_t i = 0; i < self->numParameters; ++i)
    Py_DECREF((PyObject *)self->parameters[i].dtype);
  PyMem_Free(self->parameters);
  freeObject(&self->base);
}

static PyObject *getAddress(Function *self, void *unused) {
  return PyLong_FromVoidPtr((void *)self->entry);
}

static PyObject *getContextAddress(Function *self, void *unused) {
  return PyLong_FromVoidPtr(&sharedContext);
}

static PyGetSetDef properties[] = {
    {.name = "_address", .get = (getter)getAddress},
    {.name = "_context_address", .get = (getter)getContextAddress},
    {0},
};

static PyMethodDef methods[] = {
    {"_call_within_pytorch", METHOD(callWithinPyTorch), METH_FASTCALL, NULL},
    {"_find_shapes", METHOD(findPreparedShapes), METH_VARARGS, NULL},
    {"_run", METHOD(runPrepared), METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_init, initFunction}, {Py_tp_dealloc, deleteFunction},
    {Py_tp_call, call},         {Py_tp_getset, properties},
    {Py_tp_methods, methods},   {0},
};

PyType_Spec functionSpec = {.name = "tk_mlir._native.Function",
                            .basicsize = sizeof(Function),
                            .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                            .slots = slots};
