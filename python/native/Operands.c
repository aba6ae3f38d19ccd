//===- Operands.c - Reading plain arrays and scalars ----------------------===//

#include "Native.h"

#include <float.h>
#include <numpy/arrayscalars.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a narrow integer must be the start of a wide one");

void describeArray(PyArrayObject *array, DLDataType dtype, DLTensor *tensor) {
  *tensor = (DLTensor){.data = PyArray_DATA(array),
                       .device = {kDLCPU, 0},
                       .ndim = PyArray_NDIM(array),
                       .dtype = dtype,
                       .shape = (int64_t *)PyArray_DIMS(array)};
}

/// One type may have several objects: that of an unpickled array is new, and
/// both long and long long are int64.
static bool isSameType(PyArray_Descr *lhs, PyArray_Descr *rhs) {
  return lhs == rhs || (lhs->kind == rhs->kind && PyArray_EquivTypes(lhs, rhs));
}

bool readArray(Operand *operand, const Parameter *parameter) {
  PyArrayObject *array = (PyArrayObject *)operand->object;
  int flags = parameter->isWritten ? NPY_ARRAY_CARRAY : NPY_ARRAY_CARRAY_RO;
  if (!PyArray_CHKFLAGS(array, flags) ||
      PyArray_NDIM(array) != parameter->type->rank ||
      !isSameType(PyArray_DESCR(array), parameter->dtype))
    return false;
  describeArray(array, parameter->type->dtype, &operand->tensor);
  return true;
}

static bool readInt64(PyObject *object, long long *value) {
  if (!PyLong_CheckExact(object) && !PyArray_IsScalar(object, Integer))
    return false;
  *value = PyLong_AsLongLong(object);
  if (*value != -1 || !PyErr_Occurred())
    return true;
  PyErr_Clear();
  return false;
}

static bool readInteger(PyObject *object, DLDataType dtype, void *element) {
  long long value;
  if (!readInt64(object, &value))
    return false;
  memcpy(element, &value, sizeof value);
  long long high = value >> (dtype.bits - 1);
  return high == 0 || high == (dtype.code == kDLInt ? -1 : 1);
}

/// PyArray_ScalarAsCtype would give a pointer for bf16.
static bool copyScalar(PyObject *scalar, unsigned bits, void *element) {
  OWNED PyObject *array = scalar ? PyArray_FromScalar(scalar, NULL) : NULL;
  if (array)
    memcpy(element, PyArray_DATA((PyArrayObject *)array), bits / 8);
  else
    PyErr_Clear();
  return array;
}

/// C has no 16-bit floats, so their own scalar types round.
static bool roundTo16Bits(double value, PyArray_Descr *dtype, void *element) {
  OWNED PyObject *scalar =
      PyObject_CallFunction((PyObject *)dtype->typeobj, "d", value);
  return copyScalar(scalar, 16, element);
}

static bool readFloat(PyObject *object, const Parameter *parameter,
                      void *element) {
  long long integer;
  double value;
  if (PyFloat_CheckExact(object) || Py_IS_TYPE(object, &PyDoubleArrType_Type))
    value = PyFloat_AsDouble(object);
  else if (readInt64(object, &integer) && integer == (int32_t)integer)
    value = (double)integer;
  else
    return false;

  const double maxHalf = 65504;
  double magnitude = isfinite(value) ? fabs(value) : 0;
  switch (parameter->type->dtype.bits) {
  case 16:
    return magnitude <= maxHalf &&
           roundTo16Bits(value, parameter->dtype, element);
  case 32:
    memcpy(element, &(float){(float)value}, sizeof(float));
    return magnitude <= FLT_MAX;
  default:
    memcpy(element, &value, sizeof value);
    return true;
  }
}

/// Takes only what plainly fits. _literals.py has the rules for the rest.
static bool readElement(PyObject *object, const Parameter *parameter,
                        char *element) {
  DLDataType dtype = parameter->type->dtype;
  if (Py_IS_TYPE(object, parameter->dtype->typeobj))
    return copyScalar(object, dtype.bits, element);
  switch (dtype.code) {
  case kDLBool:
    *element = (char)(object == Py_True);
    return PyBool_Check(object);
  case kDLInt:
  case kDLUInt:
    return readInteger(object, dtype, element);
  case kDLFloat:
  case kDLBfloat:
    return readFloat(object, parameter, element);
  default:
    return false;
  }
}

bool readScalar(Operand *operand, const Parameter *parameter) {
  operand->tensor = (DLTensor){.data = operand->scalar,
                               .device = {kDLCPU, 0},
                               .dtype = parameter->type->dtype};
  return parameter->type->rank == 0 && !parameter->isWritten &&
         readElement(operand->object, parameter, operand->scalar);
}
