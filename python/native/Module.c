//===- Module.c - The module tk_mlir._native ------------------------------===//

#define TK_IMPORTS_NUMPY
#include "Native.h"

#include <linux/memfd.h>
#include <sys/syscall.h>

PyObject *errorType;
PyTypeObject *functionType, *libraryType, *tensorType;

PyObject *decode(const char *text) {
  return PyUnicode_DecodeUTF8(text, strlen(text), "replace");
}

PyObject *raiseError(const char *message) {
  OWNED PyObject *text = decode(message);
  if (text)
    PyErr_SetObject(errorType, text);
  return NULL;
}

PyObject *tupleOfSizes(int32_t rank, const int64_t *sizes) {
  OWNED PyObject *tuple = PyTuple_New(rank);
  for (int32_t i = 0; tuple && i < rank; ++i) {
    PyObject *size = PyLong_FromLongLong(sizes[i]);
    if (!size)
      return NULL;
    PyTuple_SetItem(tuple, i, size);
  }
  return Py_XNewRef(tuple);
}

int readAddress(PyObject *number, void **address) {
  *address = PyLong_AsVoidPtr(number);
  return !PyErr_Occurred();
}

void freeObject(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

/// A Python that was built for an old C library has no os.memfd_create.
static PyObject *createMemoryFile(PyObject *module, PyObject *unused) {
  long descriptor = syscall(SYS_memfd_create, "tk_mlir", MFD_CLOEXEC);
  return descriptor < 0 ? PyErr_SetFromErrno(PyExc_OSError)
                        : PyLong_FromLong(descriptor);
}

static PyObject *prefersPyTorchThreads(PyObject *module, PyObject *unused) {
  return PyBool_FromLong(arePyTorchThreadsDefault());
}

static PyMethodDef functions[] = {
    {"connect_pytorch", connectPyTorch, METH_VARARGS, NULL},
    {"connect_xla", connectXla, METH_O, NULL},
    {"create_memory_file", createMemoryFile, METH_NOARGS, NULL},
    {"make_dispatcher", makeDispatcher, METH_VARARGS, NULL},
    {"prefers_pytorch_threads", prefersPyTorchThreads, METH_NOARGS, NULL},
    {"try_shortcut", METHOD(tryShortcut), METH_FASTCALL, NULL},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "tk_mlir._native",
    .m_size = -1,
    .m_methods = functions,
};

/// The type lives as long as the process.
static PyTypeObject *addType(PyObject *module, PyType_Spec *spec) {
  PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
  return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

static bool addConstants(PyObject *module) {
  const struct {
    const char *name;
    long value;
  } constants[] = {
      {"INT", kDLInt},         {"UINT", kDLUInt},
      {"FLOAT", kDLFloat},     {"BFLOAT", kDLBfloat},
      {"COMPLEX", kDLComplex}, {"BOOL", kDLBool},
      {"DYNAMIC", TK_DYNAMIC}, {"DONATED", TK_DONATED},
      {"SCALAR", TK_SCALAR},   {"MANAGED", kDLCUDAManaged},
  };
  for (size_t i = 0; i < sizeof constants / sizeof *constants; ++i)
    if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value))
      return false;
  return true;
}

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native(void) {
  import_array();
  OWNED PyObject *errors = PyImport_ImportModule("tk_mlir._error");
  errorType = errors ? PyObject_GetAttrString(errors, "Error") : NULL;
  OWNED PyObject *module = errorType ? PyModule_Create(&definition) : NULL;
  if (!module || !addConstants(module))
    return NULL;
  functionType = addType(module, &functionSpec);
  libraryType = functionType ? addType(module, &librarySpec) : NULL;
  tensorType = libraryType ? addType(module, &tensorSpec) : NULL;
  return tensorType ? Py_NewRef(module) : NULL;
}
