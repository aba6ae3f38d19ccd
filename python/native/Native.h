//===- Native.h - What the files of tk_mlir._native share ---------*- C -*-===//
//
// The module runs a call whose operands are all *plain*: of the function's own
// types, contiguous, aligned and in host memory. It declines any other, without
// saying why. Python then converts or refuses the operands, and comes back.
//
// tk_mlir/_native.pyi describes what Python sees.
//
//===----------------------------------------------------------------------===//

#ifndef TK_PYTHON_NATIVE_H
#define TK_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL numpyApi
#ifndef TK_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "tk/CInterface.h"

#include <stdbool.h>

_Static_assert(sizeof(npy_intp) == sizeof(int64_t),
               "NumPy and DLPack must be able to share a shape");

/// Declares a reference that is dropped at the end of its scope.
#define OWNED __attribute__((cleanup(dropReference)))
static inline void dropReference(PyObject **object) { Py_XDECREF(*object); }

/// For a table of methods, whose flags tell the true signature.
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

//===----------------------------------------------------------------------===//
// Module.c
//===----------------------------------------------------------------------===//

/// tk_mlir.Error.
extern PyObject *errorType;
extern PyTypeObject *functionType, *libraryType, *tensorType;

PyObject *decode(const char *text);
/// Raises tk_mlir.Error, and returns null.
PyObject *raiseError(const char *message);
PyObject *tupleOfSizes(int32_t rank, const int64_t *sizes);
/// Converts an int to a pointer, for the format "O&".
int readAddress(PyObject *number, void **address);
/// Frees an instance of one of this module's types.
void freeObject(PyObject *self);

//===----------------------------------------------------------------------===//
// Library.c
//===----------------------------------------------------------------------===//

typedef struct Library {
  PyObject base;
  const TkLibrary *table;
} Library;

extern PyType_Spec librarySpec;
/// The first library's thread pool and cache of memory, which serve them all.
extern TkContext sharedContext;

//===----------------------------------------------------------------------===//
// Device.c
//===----------------------------------------------------------------------===//

/// Converts None or a DeviceContext, which it borrows, for the format "O&".
int readDeviceContext(PyObject *fields, TkContext *context);

//===----------------------------------------------------------------------===//
// Tensor.c
//===----------------------------------------------------------------------===//

typedef struct Tensor {
  PyObject base;
  /// The capsule, or the tensor that this one transposes.
  PyObject *source;
  DLTensor tensor;
  /// The shape and strides of a transposed tensor.
  int64_t *sizes;
  bool isVersioned;
  uint64_t flags;
} Tensor;

extern PyType_Spec tensorSpec;

static inline char *dataOf(const DLTensor *tensor) {
  return tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
}

bool isContiguousAndAligned(const DLTensor *tensor);
/// A DLPack capsule that owns `result`. Deletes that if it fails.
PyObject *wrapResult(DLManagedTensor *result);
/// An array that views `tensor`, and keeps `owner` alive.
PyObject *viewAsArray(const DLTensor *tensor, PyArray_Descr *dtype,
                      PyObject *owner, bool isWritable);

//===----------------------------------------------------------------------===//
// Operands.c
//===----------------------------------------------------------------------===//

/// An argument or an output.
typedef struct Operand {
  /// Borrowed from the caller. Null for an output that was not given.
  PyObject *object;
  DLTensor tensor;
  /// The element of a Python or NumPy scalar.
  _Alignas(16) char scalar[16];
} Operand;

/// What a call asks of an operand.
typedef struct Parameter {
  const TkType *type;
  PyArray_Descr *dtype;
  bool isWritten;
} Parameter;

void describeArray(PyArrayObject *array, DLDataType dtype, DLTensor *tensor);
/// Each of these fills in the operand's tensor, unless its object is not plain.
/// None raises.
bool readArray(Operand *operand, const Parameter *parameter);
bool readScalar(Operand *operand, const Parameter *parameter);

//===----------------------------------------------------------------------===//
// Frame.c
//===----------------------------------------------------------------------===//

typedef struct Function {
  PyObject base;
  const TkFunction *entry;
  /// The arguments, then the results.
  Parameter *parameters;
  uint32_t numParameters;
  /// The sum of the results' ranks.
  size_t numResultSizes;
  bool hasDonation;
} Function;

/// One call. Its arrays are in one block, which starts at `operands`.
typedef struct Frame {
  Function *function;
  Operand *operands;
  /// What the runtime gets for each operand.
  const DLTensor **tensors;
  DLManagedTensor **results;
  int64_t **shapes;
  TkContext context;
  TkError error;
} Frame;

#define FRAME __attribute__((cleanup(closeFrame))) Frame
/// A frame needs closing even if this fails. All its operands start out absent.
bool openFrame(Frame *frame, Function *function);
void closeFrame(Frame *frame);

/// These two need no GIL.
TkStatus runFunction(Frame *frame);
TkStatus findShapes(Frame *frame);
/// Calls a method of the subclass in Python. `second` may be null.
PyObject *callHook(Function *function, const char *name, PyObject *first,
                   PyObject *second);
/// Raises what the runtime reported, and returns null.
PyObject *raiseFailure(const Frame *frame);
/// The output, an array, or for a result on a device, a DLPack capsule.
PyObject *takeResult(Frame *frame, uint32_t index);
PyObject *takeResults(Frame *frame);

//===----------------------------------------------------------------------===//
// Function.c
//===----------------------------------------------------------------------===//

extern PyType_Spec functionSpec;

/// These two are false if the function takes another number of them.
bool setArguments(Frame *frame, PyObject *const *arguments, Py_ssize_t count);
bool setOutputs(Frame *frame, PyObject *out);
/// False unless all are plain. Within PyTorch, the caller sees to autograd.
bool readOperands(Frame *frame, bool isWithinPyTorch);
PyObject *finishPlainCall(Frame *frame);

//===----------------------------------------------------------------------===//
// Shortcuts.c
//===----------------------------------------------------------------------===//

PyObject *makeDispatcher(PyObject *module, PyObject *arguments);
PyObject *tryShortcut(PyObject *module, PyObject *const *items,
                      Py_ssize_t count);

//===----------------------------------------------------------------------===//
// PyTorch.c
//===----------------------------------------------------------------------===//

PyObject *connectPyTorch(PyObject *module, PyObject *arguments);
/// False of every object until PyTorch is connected.
bool isPyTorchTensor(PyObject *object);
bool requiresGradient(PyObject *tensor);
/// Whether forward-mode differentiation is under way.
bool mayTensorsBeDual(void);
/// Like `readArray`.
bool readPyTorchTensor(Operand *operand, const Parameter *parameter);
/// Lets autograd know that the tensor is about to change.
bool announceWrite(PyObject *tensor);
/// A tuple of results from PyTorch's allocator, or NotImplemented.
PyObject *runIntoPyTorchTensors(Frame *frame);

//===----------------------------------------------------------------------===//
// PyTorchThreads.c
//===----------------------------------------------------------------------===//

/// Looks for the thread pool in `library`, a handle from dlopen.
void findPyTorchThreads(void *library, bool isDefault);
/// Whether any call on a PyTorch tensor should run on PyTorch's threads.
bool arePyTorchThreadsDefault(void);
/// Does nothing if PyTorch is too old to lend them.
void usePyTorchThreads(TkContext *context);

//===----------------------------------------------------------------------===//
// XlaPrograms.c
//===----------------------------------------------------------------------===//

PyObject *connectXla(PyObject *module, PyObject *compile);

//===----------------------------------------------------------------------===//
// Pages.c
//===----------------------------------------------------------------------===//

/// Readies memory that is about to be written in full. Needs no GIL.
void populatePages(void *data, size_t bytes, const TkContext *context);
/// Temporaries come from malloc too. Blocks that lay idle in tk's cache would
/// add to a model's peak.
void usePyTorchHeap(TkContext *context);

#endif // TK_PYTHON_NATIVE_H
