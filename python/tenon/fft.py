"""The fft extension of the Python Array API standard: transforms of any length in O(n log n).

float64 and complex128 are transformed in double precision, other floats in single, and bools and
integers in that of the device's default real dtype. The input is never written.
"""

from . import _hints
from ._tenon import _fft as fft
from ._tenon import _fftfreq as fftfreq
from ._tenon import _fftn as fftn
from ._tenon import _fftshift as fftshift
from ._tenon import _hfft as hfft
from ._tenon import _ifft as ifft
from ._tenon import _ifftn as ifftn
from ._tenon import _ifftshift as ifftshift
from ._tenon import _ihfft as ihfft
from ._tenon import _irfft as irfft
from ._tenon import _irfftn as irfftn
from ._tenon import _rfft as rfft
from ._tenon import _rfftfreq as rfftfreq
from ._tenon import _rfftn as rfftn

__all__ = [
    "fft",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfftn",
    "rfft",
    "rfftfreq",
    "rfftn",
]

_hints.install(globals())
