//===- Shortcuts.c - Single ops that have been called like this before ----===//
//
// Python reads a single op's arguments, and compiles a function for them. If
// that takes the operands just as they were given, it is kept as a *shortcut*
// under the call's *key*: the options, and the classes of the operands. A later
// call with that key tries the shortcuts first. One that does not fit declines
// or fails, and the call then goes to Python, which has all the messages.
//
//===----------------------------------------------------------------------===//

#include "Native.h"

enum { kMaxKeySize = 48, kNumRecentKeys = 31 };

/// All references are borrowed from the caller.
typedef struct Call {
  PyObject *out;
  /// What the function takes: the operands' tensors and numbers, in order.
  PyObject *arguments[kMaxKeySize];
  Py_ssize_t numArguments;
  PyObject *key[kMaxKeySize];
  Py_ssize_t keySize;
} Call;

static bool addToKey(Call *call, void *object) {
  if (call->keySize == kMaxKeySize)
    return false;
  call->key[call->keySize++] = object;
  return true;
}

/// Tuples nest, and None and strings are constants.
static bool addOperand(Call *call, PyObject *operand) {
  if (operand == Py_None || PyUnicode_CheckExact(operand))
    return addToKey(call, operand);
  if (!PyTuple_CheckExact(operand)) {
    if (!addToKey(call, Py_TYPE(operand)))
      return false;
    call->arguments[call->numArguments++] = operand;
    return true;
  }
  Py_ssize_t size = PyTuple_Size(operand);
  // Python keeps such small ints for ever.
  OWNED PyObject *number = size < kMaxKeySize ? PyLong_FromLong(size) : NULL;
  if (!number || !addToKey(call, number))
    return false;
  for (Py_ssize_t i = 0; i < size; ++i)
    if (!addOperand(call, PyTuple_GetItem(operand, i)))
      return false;
  return true;
}

/// `items` are the output and then the operands. False if there are too many.
static bool readCall(Call *call, PyObject *const *items, Py_ssize_t count) {
  call->out = items[0];
  call->numArguments = call->keySize = 0;
  for (Py_ssize_t i = 1; i < count; ++i)
    if (!addOperand(call, items[i]))
      return false;
  return true;
}

static bool isInPlace(const Call *call) {
  return call->numArguments > 0 && call->out == call->arguments[0];
}

static PyObject *makeTuple(PyObject *const *items, Py_ssize_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (Py_ssize_t i = 0; tuple && i < count; ++i)
    PyTuple_SetItem(tuple, i, Py_NewRef(items[i]));
  return tuple;
}

/// NumPy takes any byte but 0 for true, and a program only 1.
static bool areBoolsCanonical(const Frame *frame) {
  const Function *function = frame->function;
  uint8_t bits = 0;
  for (uint32_t i = 0; i < function->entry->num_arguments; ++i) {
    const DLTensor *tensor = frame->tensors[i];
    if (tensor->dtype.code != kDLBool || function->parameters[i].isWritten)
      continue;
    int64_t size = 1;
    for (int32_t axis = 0; axis < tensor->ndim; ++axis)
      size *= tensor->shape[axis];
    const uint8_t *bytes = (const uint8_t *)dataOf(tensor);
    for (int64_t k = 0; k < size; ++k)
      bits |= bytes[k];
  }
  return bits <= 1;
}

/// NotImplemented if the function declines or fails.
static PyObject *tryFunction(PyObject *object, const Call *call) {
  if (!PyObject_TypeCheck(object, functionType))
    return PyErr_Format(PyExc_TypeError, "%R is not a function", object);
  Function *function = (Function *)object;
  bool inPlace = isInPlace(call);
  FRAME frame;
  if (!openFrame(&frame, function))
    return NULL;
  if (function->hasDonation != inPlace ||
      !setArguments(&frame, call->arguments, call->numArguments) ||
      !setOutputs(&frame, inPlace ? Py_None : call->out) ||
      !readOperands(&frame, false) || !areBoolsCanonical(&frame))
    return Py_NewRef(Py_NotImplemented);
  OWNED PyObject *result = finishPlainCall(&frame);
  if (result)
    return Py_NewRef(inPlace ? call->out : result);
  if (!PyErr_ExceptionMatches(errorType))
    return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_NotImplemented);
}

/// Another thread may have changed the list, but not shortened it.
static void moveToFront(PyObject *list, Py_ssize_t position) {
  PyObject *first = Py_NewRef(PyList_GetItem(list, 0));
  PyList_SetItem(list, 0, Py_NewRef(PyList_GetItem(list, position)));
  PyList_SetItem(list, position, first);
}

static PyObject *tryShortcuts(PyObject *shortcuts, const Call *call) {
  for (Py_ssize_t i = 0; i < PyList_Size(shortcuts); ++i) {
    OWNED PyObject *function = Py_NewRef(PyList_GetItem(shortcuts, i));
    PyObject *result = tryFunction(function, call);
    if (result != Py_NotImplemented) {
      if (result && i > 0)
        moveToFront(shortcuts, i);
      return result;
    }
    Py_DECREF(result);
  }
  return Py_NewRef(Py_NotImplemented);
}

/// An unusual option brings its class, since 1.0 == 1, and is no axis.
static bool addOptions(Call *call, PyObject *const *values, Py_ssize_t count) {
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject *value = values[i];
    bool isUsual = PyBool_Check(value) || PyLong_CheckExact(value) ||
                   PyUnicode_CheckExact(value);
    if (!addToKey(call, value) || !(isUsual || addToKey(call, Py_TYPE(value))))
      return false;
  }
  return true;
}

/// A key that was found, so that a call with the very same objects need not
/// make and hash a tuple. It owns the tuple, which keeps them alive.
typedef struct RecentKey {
  PyObject *tuple, *shortcuts;
  PyObject *items[kMaxKeySize];
  Py_ssize_t size;
} RecentKey;

/// Borrowed, since `table` drops nothing. Null if it has none for the call.
static PyObject *findShortcuts(PyObject *table, const Call *call) {
  static RecentKey recentKeys[kNumRecentKeys];
  uintptr_t hash = 0;
  for (Py_ssize_t i = 0; i < call->keySize; ++i)
    hash = 3 * hash + (uintptr_t)call->key[i];
  RecentKey *recent = &recentKeys[hash % kNumRecentKeys];
  size_t bytes = call->keySize * sizeof(void *);
  if (recent->size == call->keySize && !memcmp(recent->items, call->key, bytes))
    return recent->shortcuts;

  OWNED PyObject *key = makeTuple(call->key, call->keySize);
  // This finds nothing, and raises nothing, if an option has no hash.
  PyObject *shortcuts = key ? PyDict_GetItem(table, key) : NULL;
  if (shortcuts) {
    PyObject *replaced = recent->tuple;
    *recent = (RecentKey){Py_NewRef(key), shortcuts, .size = call->keySize};
    memcpy(recent->items, call->key, bytes);
    Py_XDECREF(replaced);
  }
  return shortcuts;
}

/// `self` holds the table of shortcuts and the fallback. `items` are the plan,
/// the output, the operands and the values of the options.
static PyObject *dispatch(PyObject *self, PyObject *const *items,
                          Py_ssize_t count, PyObject *names) {
  if (count < 2 || !names)
    return PyErr_Format(PyExc_TypeError, "expected a plan, out and options");
  Py_ssize_t numOptions = PyTuple_Size(names);
  Call call;
  bool hasKey = readCall(&call, items + 1, count - 1) &&
                addToKey(&call, items[0]) &&
                addToKey(&call, isInPlace(&call) ? Py_True : Py_False) &&
                addOptions(&call, items + count, numOptions);
  PyObject *shortcuts =
      hasKey ? findShortcuts(PyTuple_GetItem(self, 0), &call) : NULL;
  if (shortcuts) {
    PyObject *result = tryShortcuts(shortcuts, &call);
    if (result != Py_NotImplemented)
      return result;
    Py_DECREF(result);
  }

  if (PyErr_Occurred())
    return NULL;
  OWNED PyObject *key =
      hasKey ? makeTuple(call.key, call.keySize) : Py_NewRef(Py_None);
  OWNED PyObject *operands = key ? makeTuple(items + 2, count - 2) : NULL;
  OWNED PyObject *options = operands ? PyDict_New() : NULL;
  if (!options)
    return NULL;
  for (Py_ssize_t i = 0; i < numOptions; ++i)
    if (PyDict_SetItem(options, PyTuple_GetItem(names, i), items[count + i]))
      return NULL;
  return PyObject_CallFunctionObjArgs(PyTuple_GetItem(self, 1), key, items[0],
                                      items[1], operands, options, NULL);
}

PyObject *makeDispatcher(PyObject *module, PyObject *arguments) {
  static PyMethodDef definition = {"dispatch", METHOD(dispatch),
                                   METH_FASTCALL | METH_KEYWORDS, NULL};
  PyObject *table, *fallback;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyDict_Type, &table, &fallback))
    return NULL;
  return PyCFunction_New(&definition, arguments);
}

PyObject *tryShortcut(PyObject *module, PyObject *const *items,
                      Py_ssize_t count) {
  if (count < 2)
    return PyErr_Format(PyExc_TypeError, "expected a function and out");
  Call call;
  if (!readCall(&call, items + 1, count - 1))
    return Py_NewRef(Py_NotImplemented);
  return tryFunction(items[0], &call);
}
