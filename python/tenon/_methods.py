"""The methods of Array that are composed of several calls. generate.py forwards each method of
interface.pyi that has a function here, so the two signatures must agree."""

import math
import operator
from typing import Any

from . import _tenon as tn
from ._tenon import Array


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


def _as_array(x: Any) -> Array:
    """Another library's array, wherever it is."""
    return x if isinstance(x, Array) else tn.expand_dims(x, ())


def clip(self: Array, /, min: Any = None, max: Any = None, out: Any = None) -> Any:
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
    return ((count + upwards) * unit).astype(x.dtype, copy=False)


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


def take(
    self: Array, indices: Any, /, axis: Any = None, out: Any = None, mode: str = "raise"
) -> Any:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"take: mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    x = self.ravel() if self.ndim == 0 else self
    indices = _as_array(_beside(x, indices))
    if indices.dtype.kind == "b" or (mode != "raise" and indices.dtype.kind in "iu"):
        indices = indices.astype("int64", copy=False)
        # What is wrong with the axis, or with an empty one, is left for tenon.take to say.
        extent = x.size if axis is None else x.shape[operator.index(axis) % x.ndim]
        if extent and mode != "raise":
            indices = indices % extent if mode == "wrap" else tn.clip(indices, 0, extent - 1)
    return _stored("take", tn.take(x, indices, axis=axis), out)


def _as_matrices(function: str, x: Array, axis1: Any, axis2: Any) -> Array:
    """x with two of its axes last."""
    if x.ndim < 2:
        raise ValueError(f"{function}: the array needs at least 2 axes, but has {x.ndim}")
    axes = operator.index(axis1), operator.index(axis2)
    for name, axis in zip(("axis1", "axis2"), axes, strict=True):
        if not -x.ndim <= axis < x.ndim:
            raise tn.AxisError(f"{function}: {name} is {axis}, but the array has {x.ndim} axes")
    if axes[0] % x.ndim == axes[1] % x.ndim:
        raise ValueError(f"{function}: axis1 ({axes[0]}) and axis2 ({axes[1]}) are the same axis")
    return tn.moveaxis(x, axes, (-2, -1))


def diagonal(self: Array, /, offset: Any = 0, axis1: Any = 0, axis2: Any = 1) -> Array:
    return tn._diagonal(_as_matrices("diagonal", self, axis1, axis2), offset=offset)


def trace(
    self: Array,
    /,
    offset: Any = 0,
    axis1: Any = 0,
    axis2: Any = 1,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    diagonals = tn._diagonal(_as_matrices("trace", self, axis1, axis2), offset=offset)
    return tn.sum(diagonals, axis=-1, dtype=dtype, out=out)


def dot(self: Array, other: Any, /, out: Any = None) -> Any:
    other = _as_array(_beside(self, other))
    if self.ndim == 0 or other.ndim == 0:
        return tn.multiply(self, other, out=out)
    if other.ndim <= 2:
        return tn.matmul(self, other, out=out)
    return _stored("dot", tn.tensordot(self, other, axes=(-1, -2)), out)
