"""The twins of einsum, isclose, allclose, pad, nan_to_num and median, and whether each would
answer a call on the CPU as NumPy does, in the sense of _agreement.py.

A twin takes the device and then NumPy's arguments. It raises NotImplementedError for an option
that Tenon lacks.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _pad
from . import _tenon as tn
from ._agreement import _are_ordinary, _is_axis, _is_descending, is_importable, leaves
from ._subscripts import spell
from ._tenon import Array, Device

Function = Callable[..., Any]
_PYTHON_NUMBERS = bool, int, float, complex
_FLOAT32_MAX = float(np.finfo(np.float32).max)
_MODES = "constant", "edge", "reflect", "symmetric", "wrap"


def _array(x: Any, device: Device) -> Array:
    return x if type(x) is Array else tn.asarray(x, device=device)


def _operand(x: Any, device: Device) -> Any:
    """Python's numbers, and what stands for them in a compiled function, stay weak."""
    is_array = isinstance(x, list | tuple | np.ndarray | np.generic)
    return tn.asarray(x, device=device) if is_array else x


def _is_plain(x: Any) -> bool:
    """Whether x is a number, or an array that is not empty and whose results are row-major."""
    if type(x) is Array or is_importable(x):
        return x.size > 0 and _is_descending(x)
    return type(x) in _PYTHON_NUMBERS or (isinstance(x, np.generic) and _are_ordinary([x]))


def _are_real_numbers(*values: Any) -> bool:
    return all(type(x) in (int, float) for x in values)


# einsum


def _einsum(device: Device, *operands: Any, optimize: Any = False, **others: Any) -> Array:
    if others.pop("out", None) is not None or others:
        raise NotImplementedError
    first, rest = operands[0], operands[1:]
    subscripts, arrays = (first, rest) if isinstance(first, str) else spell(operands)
    return tn.einsum(subscripts, *[_array(x, device) for x in arrays])


def _try_einsum(subscripts: str, shapes: tuple[tuple[int, ...], ...], exact: bool) -> bool:
    """Tries both on small operands. NumPy may give a view, or choose another layout. It also
    multiplies before it adds, so that any zero beside an infinity makes a NaN."""
    for infinite in range(len(shapes)):
        samples = [np.ones(shape) for shape in shapes]
        for sample in samples:
            sample.flat[0] = 0
        samples[infinite][...] = 1 if exact else np.inf
        theirs = np.einsum(subscripts, *samples)
        if not theirs.flags.c_contiguous or np.may_share_memory(theirs, samples[0]):
            return False
        if not np.array_equal(theirs, tn.einsum(subscripts, *samples).to_numpy(), equal_nan=True):
            return False
    return True


_einsum_is_alike = functools.lru_cache(maxsize=1024)(_try_einsum)


def _einsum_agrees(*operands: Any, optimize: Any = False, **others: Any) -> bool:
    subscripts, *arrays = operands
    if optimize is not False or type(subscripts) is not str or not all(map(_is_plain, arrays)):
        return False
    dtypes = [x.dtype if type(x) is Array else np.result_type(x) for x in arrays]
    # NumPy rounds a sum of 16-bit floats at each step, and has its own NaNs in complex products.
    if any(dtype.kind == "c" or dtype == "float16" for dtype in dtypes):
        return False
    shapes = tuple([tuple([min(n, 2) for n in getattr(x, "shape", ())]) for x in arrays])
    return _einsum_is_alike(subscripts, shapes, all(dtype.kind != "f" for dtype in dtypes))


# isclose and allclose


def _closeness(function: Function) -> Function:
    def twin(
        device: Device, a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False
    ) -> Any:
        if np.ndim(rtol) or np.ndim(atol):
            raise NotImplementedError
        a, b = _operand(a, device), _operand(b, device)
        # NumPy subtracts integers as floats.
        if type(b) in (bool, int):
            b = float(b)
        elif type(b) is Array and b.dtype.kind in "biu" and device._supports("float64"):
            b = tn.astype(b, "float64")
        return function(a, b, rtol, atol, bool(equal_nan))

    return twin


def _closeness_agrees(
    a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False
) -> bool:
    """NumPy warns of a tolerance that is not finite, and rounds 16-bit floats at each step. It
    also finds every float32 close to a number that is far beyond their range."""
    return (
        not (type(b) in _PYTHON_NUMBERS and max(abs(b.real), abs(b.imag)) > _FLOAT32_MAX)
        and _are_real_numbers(rtol, atol)
        and math.isfinite(rtol + atol)
        and all(_is_plain(x) and getattr(x, "dtype", None) != "float16" for x in (a, b))
    )


# pad


def _padded(device: Device, array: Any, pad_width: Any, mode: Any = "constant", **more: Any) -> Any:
    if mode not in _MODES or more.keys() - ({"constant_values"} if mode == "constant" else set()):
        raise NotImplementedError
    return _pad.pad(_array(array, device), pad_width, mode, **more)


def _pad_agrees(array: Any, pad_width: Any, mode: Any = "constant", **more: Any) -> bool:
    """NumPy makes an array of the widths and one of the constants, so neither may be ragged."""
    constants = more.get("constant_values", 0)
    values = leaves([constants])
    return (
        _is_plain(array)
        and array.ndim > 0
        and all(type(width) is int for width in leaves([pad_width]))
        and _are_real_numbers(*values)
        and all(type(value) is float or abs(value) < 2**53 for value in values)
        and all(type(x) is int or np.ndim(x) <= 2 for x in (pad_width, constants))
    )


# nan_to_num


def _nan_to_num(
    device: Device, x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    values = [_operand(value, device) for value in (nan, posinf, neginf)]
    return tn.nan_to_num(x, bool(copy), *values)


def _nan_to_num_agrees(
    x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> bool:
    values = [nan, *(value for value in (posinf, neginf) if value is not None)]
    return type(x) is Array and _is_plain(x) and type(copy) is bool and _are_real_numbers(*values)


# median


def _median(
    device: Device,
    a: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: Any = False,
    keepdims: Any = False,
) -> Array:
    if out is not None:
        raise NotImplementedError
    return tn.median(a, axis, keepdims=bool(keepdims))


def _median_agrees(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: Any = False, keepdims: Any = False
) -> bool:
    """NumPy orders complex NaNs among themselves, and may reorder its input."""
    if not _is_plain(a) or a.dtype.kind == "c" or a.ndim == 0 or overwrite_input:
        return False
    return _is_axis(axis) and axis != ()


COMPOSED: dict[Function, Function] = {
    np.einsum: _einsum,
    np.isclose: _closeness(tn.isclose),
    np.allclose: _closeness(tn.allclose),
    np.pad: _padded,
    np.nan_to_num: _nan_to_num,
    np.median: _median,
}
_RULES: dict[Function, Function] = {
    np.einsum: _einsum_agrees,
    np.isclose: _closeness_agrees,
    np.allclose: _closeness_agrees,
    np.pad: _pad_agrees,
    np.nan_to_num: _nan_to_num_agrees,
    np.median: _median_agrees,
}


def composed_agrees(function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    return bool(_RULES[function](*args, **kwargs))


def with_scalar(function: Function, result: Array) -> Any:
    """A twin's result on the CPU, as a scalar where NumPy's is one."""
    if function is np.allclose:
        return bool(result)
    return result if result.ndim else result.to_numpy()[()]
