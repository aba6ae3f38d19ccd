"""Lets a test alter the tensor in a DLPack capsule."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint64, py_object

_VERSIONED_HEADER_BYTES = 32

_name_of = ctypes.PYFUNCTYPE(c_char_p, py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


def tensor_in(capsule):
    name = _name_of(capsule)
    offset = _VERSIONED_HEADER_BYTES if name == b"dltensor_versioned" else 0
    return DLTensor.from_address(_pointer_of(capsule, name) + offset)
