"""Whether a twin would answer a call as NumPy does: in values, dtype, layout, sharing and refusals.

If not, it stands aside for CPU arrays. A GPU's have no other way, so there the twin runs, and the
layout and the corner cases are Tenon's. What a twin refuses needs no rule here. No rule may look
at an array's values, since _precedents.py keeps the verdicts.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from . import _tenon as tn
from ._tenon import Array

# These make a view or choose their layout as NumPy does, whatever the operand's strides.
_ANY_LAYOUT = {
    *(np.empty_like, np.zeros_like, np.ones_like, np.full_like, np.copy),
    *(np.transpose, np.broadcast_to, np.expand_dims, np.squeeze, np.moveaxis, np.flip),
    *(np.reshape, np.ravel, np.shape, np.ndim, np.size, np.iscomplexobj),
}
_REDUCTIONS = {
    *(np.sum, np.prod, np.max, np.min, np.amax, np.amin, np.all, np.any),
    *(np.count_nonzero, np.mean, np.var, np.std),
}
LISTS = list, tuple
# A memmap, as numpy.load gives, differs from an ndarray only in where its memory lies.
NDARRAYS = np.ndarray, np.memmap
_NUMBERS = int, float, complex, np.number, np.bool
_UNTRAPPED = {"warn", "ignore"}
_OPERANDS = {
    "a",
    "b",
    "m",
    "array",
    "arrays",
    "condition",
    "x",
    "y",
    "indices",
    "repeats",
    "fill_value",
}


def is_importable(value: Any) -> bool:
    """Whether this is a plain NumPy array of one of Tenon's dtypes."""
    return type(value) in NDARRAYS and value.dtype.char in "?bBhHiIlLqQefdFD"


def is_row_major(x: Any) -> bool:
    expected = x.dtype.itemsize
    for extent, stride in zip(x.shape[::-1], x.strides[::-1], strict=True):
        if extent > 1 and stride != expected:
            return bool(x.size == 0)
        expected *= extent
    return True


def _is_descending(x: Any) -> bool:
    """Whether the axes lie in memory in their own order, with or without gaps."""
    steps = [abs(stride) for extent, stride in zip(x.shape, x.strides, strict=True) if extent > 1]
    return len(steps) < 2 or (0 not in steps and steps == sorted(steps, reverse=True))


def leaves(values: Iterable[Any]) -> list[Any]:
    """The values, with the items of lists and tuples in their place."""
    found = []
    for value in values:
        if isinstance(value, LISTS):
            found += leaves(value)
        else:
            found.append(value)
    return found


def _are_ordinary(operands: list[Any]) -> bool:
    """Whether all are numbers, or arrays of some. NumPy reads bytes as text, for one, and checks
    other things of an empty array than Tenon does."""
    return all(
        x.size > 0 if isinstance(x, Array) or is_importable(x) else isinstance(x, _NUMBERS)
        for x in operands
    )


def traps() -> bool:
    """Whether NumPy has been told to do more than warn of a division by zero or the like."""
    return not _UNTRAPPED.issuperset(np.geterr().values())


def _matrices(operands: list[Any]) -> list[Any]:
    return [x for x in operands if getattr(x, "ndim", 0) > 1]


def _are_alike(matrices: list[Any]) -> bool:
    """Whether all are dense in column-major order, and of one shape."""
    return all(x.shape == matrices[0].shape and is_row_major(x.T) for x in matrices)


def ufunc_agrees(ufunc: Any, inputs: list[Any], out: Any) -> bool:
    if not _are_ordinary(inputs) or traps():
        return False
    # In NumPy 1 / 0 of integers depends on the processor, and inf // 1 is not the standard's inf.
    unlike = {np.reciprocal: "biu", np.floor_divide: "f"}
    if ufunc in unlike and tn.result_type(*inputs).kind in unlike[ufunc]:
        return False
    if out is not None:
        return ufunc.signature is None and _are_ordinary([out])
    matrices = _matrices(inputs)
    return all(map(_is_descending, matrices)) or (not ufunc.signature and _are_alike(matrices))


def _is_axis(axis: Any) -> bool:
    """NumPy refuses a list or a bool as a reduction's axis."""
    items = axis if type(axis) is tuple else [axis]
    return axis is None or all(type(x) is int or isinstance(x, np.integer) for x in items)


def _options_agree(function: Callable[..., Any], arguments: Mapping[str, Any]) -> bool:
    a, out, dtype = map(arguments.get, ("a", "out", "dtype"))
    if function in (np.take, np.repeat):
        counts: Any = arguments.get("indices", arguments.get("repeats"))
        return type(counts) is int or (hasattr(counts, "dtype") and counts.dtype.kind == "i")
    if function is np.bincount:
        x, weights = arguments["x"], arguments.get("weights")
        if weights is not None and not _are_ordinary([weights]):
            return False
        # Whether NumPy takes uint64, or a bool as minlength, depends on its version.
        return hasattr(x, "dtype") and x.dtype != "uint64" and _is_axis(arguments.get("minlength"))
    if function is np.roll:
        return bool(arguments["a"].ndim > 0)
    if function in (np.argmax, np.argmin):
        return out is None
    if a is None or function in _ANY_LAYOUT:
        return True
    # NumPy has its own rules for the dtype in which it accumulates, and for casts that lose values.
    if out is not None and (out.dtype != a.dtype or a.dtype.kind not in "fc"):
        return False
    if dtype is not None and not tn.can_cast(a.dtype, dtype):
        return False
    if function in (np.var, np.std):
        axis = arguments.get("axis")
        axes = range(a.ndim) if axis is None else leaves([axis])
        return bool(arguments.get("ddof", 0) < math.prod(a.shape[i] for i in axes))
    # NumPy orders complex NaNs among themselves.
    return function is not np.sort or a.dtype.kind != "c"


def function_agrees(function: Callable[..., Any], arguments: Mapping[str, Any]) -> bool:
    """The arguments are by name, and lists that stand for arrays have been converted."""
    operands = leaves([value for name, value in arguments.items() if name in _OPERANDS])
    if not _are_ordinary(operands):
        return False
    if not _is_axis(arguments.get("axis")) or not _options_agree(function, arguments):
        return False
    if function in _ANY_LAYOUT:
        return True
    matrices = _matrices(operands)
    keeps_layout = function in _REDUCTIONS or function is np.where
    return not traps() and (
        all(map(_is_descending, matrices)) or (keeps_layout and _are_alike(matrices))
    )
