"""The methods of Array that are composed of several calls. generate.py forwards each method of
interface.pyi that has a function here, so the two signatures must agree. The methods in C
leave their rarer cases to the functions whose names end with "in_general"."""

import math
import operator
from typing import Any

from . import _tenon as tn
from ._tenon import Array

_WEAK = int, float, type(None)  # bounds that leave a floating dtype as it is


def _stored(function: str, result: Array, out: Any) -> Any:
    """The result, or `out` with the result in it."""
    if out is None:
        return result
    shape = tuple(getattr(out, "shape", result.shape))
    if shape != result.shape:
        raise ValueError(f"{function}: out has shape {shape}, but the result has {result.shape}")
    return tn.where(True, result, result, out=out)


def _beside(x: Array, other: Any) -> Any:
    """Python's own values as an array on x's device, with the dtype that NumPy would give them."""
    if isinstance(other, list | tuple | range) or other.__class__ in (bool, int, float, complex):
        return tn.asarray(other, device=x.device)
    return other


def _as_array(x: Any) -> Any:
    """Another library's array, wherever it is."""
    return x if isinstance(x, Array) else tn.expand_dims(x, ())


def clip(self: Array, /, min: Any = None, max: Any = None, out: Any = None) -> Any:
    if type(min) in _WEAK and type(max) in _WEAK and self.dtype.kind == "f":
        return tn.clip(self, min, max, out=out)
    if self.dtype.kind in "iu" and (type(min) is int or type(max) is int):
        limits = tn.iinfo(self.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    bounds = [_beside(self, b) if isinstance(b, list | tuple) else b for b in (min, max)]
    dtype = tn.result_type(self, *[bound for bound in bounds if bound is not None])
    return tn.clip(self.astype(dtype, copy=False), bounds[0], bounds[1], out=out)


def _round_integers(x: Array, digits: int) -> Array:
    """To a multiple of 10**digits, exactly."""
    wide = x if x.dtype.itemsize == 8 else x.astype("int64")
    if digits > 19 or 10**digits > tn.iinfo(wide.dtype).max:
        return tn.zeros_like(x)
    unit = 10**digits
    count, rest = divmod(wide, unit)
    upwards = rest + (count & 1) > unit // 2
    return tn.astype((count + upwards) * unit, x.dtype, copy=False)


def round(self: Array, /, decimals: Any = 0, out: Any = None) -> Any:
    decimals = operator.index(decimals)
    if self.dtype.kind in "biu":
        result = self.copy() if decimals >= 0 else _round_integers(self, -decimals)
        return _stored("round", result, out)
    if decimals == 0:
        return tn.round(self, out=out)
    if self.dtype.kind == "c":
        result = tn.empty_like(self)
        round(self.real, decimals, result.real)
        round(self.imag, decimals, result.imag)
        return _stored("round", result, out)
    scale = 10.0 ** abs(decimals) if abs(decimals) <= 308 else math.inf
    if decimals > 0:
        return tn.divide(tn.round(self * scale), scale, out=out)
    return tn.multiply(tn.round(self / scale), scale, out=out)


def __round__(self: Array, ndigits: Any = None, /) -> Any:
    if ndigits is None and self.ndim == 0 and self.dtype.kind != "c":
        return self.item().__round__()
    return round(self, 0 if ndigits is None else ndigits)


def take_in_general(self: Array, indices: Any, axis: Any, out: Any, mode: str) -> Any:
    x = self.ravel() if self.ndim == 0 else self
    indices = _as_array(_beside(x, indices))
    if indices.dtype.kind == "b" or (mode != "raise" and indices.dtype.kind in "iu"):
        indices = indices.astype("int64", copy=False)
        # What is wrong with the axis, or with an empty one, is left for tenon.take to say.
        extent = x.size if axis is None else x.shape[operator.index(axis) % x.ndim]
        if extent and mode != "raise":
            indices = indices % extent if mode == "wrap" else tn.clip(indices, 0, extent - 1)
    return _stored("take", tn.take(x, indices, axis=axis), out)


def dot_in_general(self: Array, other: Any, out: Any) -> Any:
    other = _as_array(_beside(self, other))
    if self.ndim == 0 or other.ndim == 0:
        return tn.multiply(self, other, out=out)
    if other.ndim <= 2:
        return tn.matmul(self, other, out=out)
    return _stored("dot", tn.tensordot(self, other, axes=(-1, -2)), out)
