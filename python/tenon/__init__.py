"""N-dimensional arrays for CPUs, CUDA and OpenCL: a namespace of the Python Array API standard."""

from . import _hints
from . import fft as fft
from . import linalg as linalg
from . import random as random
from ._compile import compile as compile
from ._info import __array_namespace_info__ as __array_namespace_info__
from ._pad import pad as pad
from ._printing import printoptions as printoptions
from ._tenon import *  # noqa: F403
from ._tenon import DType as DType
from ._tenon import __version__ as __version__

__array_api_version__ = "2025.12"

e = 2.718281828459045
pi = 3.141592653589793
inf = float("inf")
nan = float("nan")
newaxis = None

bool = DType("bool")
int8 = DType("int8")
int16 = DType("int16")
int32 = DType("int32")
int64 = DType("int64")
uint8 = DType("uint8")
uint16 = DType("uint16")
uint32 = DType("uint32")
uint64 = DType("uint64")
float16 = DType("float16")
bfloat16 = DType("bfloat16")
float32 = DType("float32")
float64 = DType("float64")
complex64 = DType("complex64")
complex128 = DType("complex128")

_hints.install(globals())
