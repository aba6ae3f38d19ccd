//===- Library.c - A compiled library, which is never unloaded ------------===//

#include "Native.h"

#include <dlfcn.h>

TkContext sharedContext;

static const TkLibrary *tableOf(PyObject *self) {
  return ((Library *)self)->table;
}

static const TkLibrary *openTable(const char *path) {
  void *handle = dlopen(path, RTLD_NOW);
  if (!handle) {
    raiseError(dlerror());
    return NULL;
  }
  const TkLibrary *(*getTable)(void) = dlsym(handle, "tk_library");
  const TkLibrary *table = getTable ? getTable() : NULL;
  TkError error;
  if (!table)
    raiseError("the library was not made by tk-compile");
  else if (table->abi_version != TK_ABI_VERSION)
    PyErr_Format(errorType,
                 "the library has version %u of the C interface, but this "
                 "package reads version %d",
                 table->abi_version, TK_ABI_VERSION);
  else if (table->api->check(table, &error))
    raiseError(error.message);
  else
    return table;
  return NULL;
}

static void shareContext(const TkContext *context) {
  // That of an older or a newer library has another size.
  size_t size = sizeof sharedContext;
  memcpy(&sharedContext, context, context->size < size ? context->size : size);
  sharedContext.size = size;
  static void *devicePools[TK_MAX_DEVICE_POOLS];
  sharedContext.device_pools = devicePools;
}

static PyObject *newLibrary(PyTypeObject *type, PyObject *arguments,
                            PyObject *keywords) {
  OWNED PyObject *path = NULL;
  if (!PyArg_ParseTuple(arguments, "O&", PyUnicode_FSConverter, &path))
    return NULL;
  const TkLibrary *table = openTable(PyBytes_AsString(path));
  if (!table)
    return NULL;
  if (!sharedContext.size)
    shareContext(table->api->default_context);
  PyObject *self = PyType_GenericAlloc(type, 0);
  if (self)
    ((Library *)self)->table = table;
  return self;
}

//===----------------------------------------------------------------------===//
// What it holds
//===----------------------------------------------------------------------===//

static PyObject *describeTypes(uint32_t count, const TkType *types) {
  OWNED PyObject *list = PyList_New(count);
  for (uint32_t i = 0; list && i < count; ++i) {
    const TkType *type = &types[i];
    PyObject *item = Py_BuildValue("bbNK", type->dtype.code, type->dtype.bits,
                                   tupleOfSizes(type->rank, type->shape),
                                   (unsigned long long)type->flags);
    if (!item)
      return NULL;
    PyList_SetItem(list, i, item);
  }
  return Py_XNewRef(list);
}

static PyObject *getSignatures(PyObject *self, void *unused) {
  const TkLibrary *table = tableOf(self);
  OWNED PyObject *list = PyList_New(table->num_functions);
  for (uint32_t i = 0; list && i < table->num_functions; ++i) {
    const TkFunction *entry = &table->functions[i];
    PyObject *item =
        Py_BuildValue("NNN", decode(entry->name),
                      describeTypes(entry->num_arguments, entry->arguments),
                      describeTypes(entry->num_results, entry->results));
    if (!item)
      return NULL;
    PyList_SetItem(list, i, item);
  }
  return Py_XNewRef(list);
}

static PyObject *getTarget(PyObject *self, void *unused) {
  return decode(tableOf(self)->target);
}

static PyObject *getChip(PyObject *self, void *unused) {
  return decode(tableOf(self)->chip);
}

static PyObject *getDeviceType(PyObject *self, void *unused) {
  const TkDeviceApi *device = tableOf(self)->device;
  return device ? PyLong_FromLong(device->device_type) : Py_NewRef(Py_None);
}

//===----------------------------------------------------------------------===//
// TkDeviceApi
//===----------------------------------------------------------------------===//

static const TkDeviceApi *deviceOf(PyObject *self) {
  if (!tableOf(self)->device)
    raiseError("the library is not for a GPU");
  return tableOf(self)->device;
}

static PyObject *createDeferred(PyObject *self, PyObject *arguments) {
  const TkDeviceApi *device = deviceOf(self);
  int deviceId;
  if (!device || !PyArg_ParseTuple(arguments, "i", &deviceId))
    return NULL;
  const TkLibrary *table = tableOf(self);
  TkDeferred *deferred;
  TkError error;
  PyThreadState *thread = PyEval_SaveThread();
  TkStatus status = device->create_deferred(table, deviceId, &deferred, &error);
  PyEval_RestoreThread(thread);
  return status ? raiseError(error.message) : PyLong_FromVoidPtr(deferred);
}

static PyObject *waitForDeferred(PyObject *self, PyObject *arguments) {
  const TkDeviceApi *device = deviceOf(self);
  void *deferred, *stream;
  if (!device || !PyArg_ParseTuple(arguments, "O&O&", readAddress, &deferred,
                                   readAddress, &stream))
    return NULL;
  TkError error;
  PyThreadState *thread = PyEval_SaveThread();
  TkStatus status = device->wait(deferred, stream, &error);
  PyEval_RestoreThread(thread);
  return status ? raiseError(error.message) : Py_NewRef(Py_None);
}

static PyObject *destroyDeferred(PyObject *self, PyObject *address) {
  const TkDeviceApi *device = deviceOf(self);
  void *deferred;
  if (!device || !readAddress(address, &deferred))
    return NULL;
  TkError error;
  PyThreadState *thread = PyEval_SaveThread();
  TkStatus status = device->destroy_deferred(deferred, &error);
  PyEval_RestoreThread(thread);
  return status ? raiseError(error.message) : Py_NewRef(Py_None);
}

static PyGetSetDef properties[] = {
    {.name = "chip", .get = getChip},
    {.name = "device_type", .get = getDeviceType},
    {.name = "signatures", .get = getSignatures},
    {.name = "target", .get = getTarget},
    {0},
};

static PyMethodDef methods[] = {
    {"create_deferred", createDeferred, METH_VARARGS, NULL},
    {"destroy_deferred", destroyDeferred, METH_O, NULL},
    {"wait", waitForDeferred, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, newLibrary},
    {Py_tp_getset, properties},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec librarySpec = {.name = "tk_mlir._native.Library",
                           .basicsize = sizeof(Library),
                           .flags = Py_TPFLAGS_DEFAULT,
                           .slots = slots};
