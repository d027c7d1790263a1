"""A DLPack producer written with ctypes, whose fields a test chooses and whose deleter counts."""

import ctypes as c

import numpy as np

DELETER = c.CFUNCTYPE(None, c.c_void_p)
READ_ONLY, IS_COPIED = 1, 2


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Legacy(c.Structure):
    _fields_ = (("tensor", Tensor), ("context", c.c_void_p), ("deleter", DELETER))


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", DELETER),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    )


def api(name, result, *parameters):
    return c.PYFUNCTYPE(result, *parameters)((name, c.pythonapi))


new_capsule = api("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
capsule_pointer = api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
capsule_name = api("PyCapsule_GetName", c.c_char_p, c.py_object)
rename_capsule = api("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)
VERSIONED_NAME, LEGACY_NAME, USED_NAME = (
    b"dltensor_versioned",
    b"dltensor",
    b"used_dltensor_versioned",
)


def opened(capsule):
    """The versioned tensor in a capsule."""
    return Versioned.from_address(capsule_pointer(capsule, VERSIONED_NAME))


def integers(values):
    return None if values is None else (c.c_int64 * len(values))(*values)


class Producer:
    """Offers the int32 values 0..5, stored from `skew` bytes past an aligned address."""

    def __init__(self, shape, strides=None, offset=0, flags=0, major=1, bits=32, skew=0):
        self.memory = np.zeros(32, np.uint8)
        self.memory[skew : skew + 24] = np.arange(6, dtype=np.int32).view(np.uint8)
        self.deleted = 0
        self.deleter = DELETER(self.delete)
        self.tensor = Tensor(
            self.memory.ctypes.data + skew, (1, 0), len(shape), 0, bits, 1,
            integers(shape), integers(strides), offset,
        )  # fmt: skip
        self.managed = Versioned((major, 0), None, self.deleter, flags, self.tensor)

    def delete(self, _):
        self.deleted += 1

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, *, max_version):
        self.capsule = new_capsule(c.addressof(self.managed), VERSIONED_NAME, None)
        return self.capsule


class Slot(c.Structure):
    _fields_ = (("number", c.c_int), ("function", c.c_void_p))


class Spec(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("sizes", c.c_int * 2),
        ("flags", c.c_uint),
        ("slots", c.POINTER(Slot)),
    )


# Like CuPy's arrays, this type has a buffer that raises a TypeError. A ctypes callback cannot
# raise, so the slot is a function that does for an object without a length.
GET_BUFFER, BASE_TYPE = 1, 1 << 10
REFUSING_SLOTS = (Slot * 2)((GET_BUFFER, c.cast(c.pythonapi.PyObject_Size, c.c_void_p)))
REFUSING_SPEC = Spec(b"producer.RefusingBuffer", (0, 0), BASE_TYPE, REFUSING_SLOTS)
RefusingBuffer = api("PyType_FromSpec", c.py_object, c.POINTER(Spec))(REFUSING_SPEC)


class LegacyProducer(Producer):
    """Knows none of the keywords of DLPack 1.0."""

    def __dlpack__(self, stream=None):
        self.managed = Legacy(self.tensor, None, self.deleter)
        return new_capsule(c.addressof(self.managed), LEGACY_NAME, None)
