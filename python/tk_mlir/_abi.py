"""The structures of tk/CInterface.h. Fields that are never read are left off."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char,
    c_char_p,
    c_int,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)

ABI_VERSION = 1
DYNAMIC = -1
DONATED = 1

INT, UINT, FLOAT, BFLOAT, COMPLEX, BOOL = 0, 1, 2, 4, 5, 6
CPU, CUDA_HOST = 1, 3

TkError = c_char * 1024


class DLDataType(Structure):
    _fields_ = (("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16))


class DLTensor(Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("dtype", DLDataType),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class DLManagedTensor(Structure):
    _anonymous_ = ("dl_tensor",)
    _fields_ = (
        ("dl_tensor", DLTensor),
        ("manager_ctx", c_void_p),
        ("deleter", c_void_p),
    )


class TkType(Structure):
    _fields_ = (
        ("dtype", DLDataType),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("flags", c_uint64),
    )


class TkFunction(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("num_arguments", c_uint32),
        ("num_results", c_uint32),
        ("arguments", POINTER(TkType)),
        ("results", POINTER(TkType)),
        ("library", c_void_p),
        ("code", c_void_p),
        ("shape_code", c_void_p),
    )


class TkApi(Structure):
    # A CFUNCTYPE releases the GIL for the length of the call.
    _fields_ = (
        ("check", CFUNCTYPE(c_int, *[c_void_p] * 2)),
        ("call", CFUNCTYPE(c_int, *[c_void_p] * 6)),
        ("result_shapes", CFUNCTYPE(c_int, *[c_void_p] * 5)),
        ("default_context", c_void_p),
    )


class TkContext(Structure):
    _fields_ = (
        ("size_allocator_and_pool", c_void_p * 7),
        ("stream", c_void_p),
        ("deferred", c_void_p),
    )


class TkDeviceApi(Structure):
    _fields_ = (
        ("device_type", c_int32),
        ("create_deferred", CFUNCTYPE(c_int, c_void_p, c_int32, *[c_void_p] * 2)),
        ("wait", CFUNCTYPE(c_int, *[c_void_p] * 3)),
        ("destroy_deferred", CFUNCTYPE(c_int, *[c_void_p] * 2)),
    )


class TkLibrary(Structure):
    _fields_ = (
        ("abi_version", c_uint32),
        ("num_functions", c_uint32),
        ("functions", POINTER(TkFunction)),
        ("api", POINTER(TkApi)),
        ("target", c_char_p),
        ("chip", c_char_p),
        ("features", c_uint64),
        ("device", POINTER(TkDeviceApi)),
    )


def decode(text: bytes) -> str:
    return text.decode(errors="replace")
