"""Tenon's twins of NumPy's functions, with NumPy's parameter names and defaults.

A twin leaves out the options that Tenon lacks, and a call that uses one does not reach it.
_agreement.py says for which other calls it stands aside.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _tenon as tn
from ._agreement import is_row_major
from ._tenon import Array

Function = Callable[..., Any]

# The ufuncs that the standard names differently.
UFUNC_NAMES = {
    **{f"arc{name}": f"a{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tan2", "tanh")},
    **{name: f"bitwise_{name}" for name in ("invert", "left_shift", "right_shift")},
    "absolute": "abs",
    "conjugate": "conj",
    "power": "pow",
}


def _accumulation(function: Function) -> Function:
    return lambda a, axis=None, dtype=None, out=None, keepdims=False: function(
        a, axis=axis, dtype=dtype, out=out, keepdims=keepdims
    )


def _reduction(function: Function) -> Function:
    return lambda a, axis=None, out=None, keepdims=False: function(
        a, axis=axis, out=out, keepdims=keepdims
    )


def _spread(function: Function) -> Function:
    return lambda a, axis=None, *, out=None, ddof=0, keepdims=False: function(
        a, axis=axis, out=out, correction=ddof, keepdims=keepdims
    )


def _scan(function: Function) -> Function:
    return lambda a, axis=None, dtype=None, out=None: function(
        tn.reshape(a, -1) if axis is None else a, axis=axis, dtype=dtype, out=out
    )


def _axes_in_memory(a: Array, order: str, ndim: int) -> list[int]:
    """The axes of a new array that is like a, from the outermost in memory to the innermost."""
    if order not in ("K", "A", "C", "F"):
        raise ValueError(f"order must be 'K', 'A', 'C' or 'F', not {order!r}")
    axes = list(range(ndim))
    if order == "C" or (order != "F" and is_row_major(a)) or (order == "K" and ndim != a.ndim):
        return axes
    if order == "F" or is_row_major(a.T):
        return axes[::-1]
    return axes if order == "A" else sorted(axes, key=lambda axis: -abs(a.strides[axis]))


def _like(function: Function) -> Function:
    def twin(a: Array, dtype: Any = None, order: str = "K", *, shape: Any = None) -> Any:
        extents = a.shape if shape is None else tn.broadcast_shapes(shape)
        axes = _axes_in_memory(a, order, len(extents))
        stored = function(
            [extents[axis] for axis in axes],
            dtype=a.dtype if dtype is None else dtype,
            device=a.device,
        )
        return tn.moveaxis(stored, range(len(axes)), axes)

    return twin


_empty_like = _like(tn.empty)


def _full_like(
    a: Array, fill_value: Any, dtype: Any = None, order: str = "K", *, shape: Any = None
) -> Any:
    result = _empty_like(a, dtype, order, shape=shape)
    result[...] = fill_value
    return result


def _transpose(a: Array, axes: Any = None) -> Array:
    return a.T if axes is None else tn.permute_dims(a, axes)


def _dot(a: Any, b: Any) -> Array:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return tn.multiply(a, b)
    return tn.tensordot(a, b, axes=(-1, -2 if np.ndim(b) > 1 else -1))


def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    """NumPy adds weights in float64, whatever their dtype."""
    if weights is not None:
        weights = tn.asarray(weights, device=tn.asarray(x, copy=False).device)
        if weights.ndim != 1:
            raise ValueError(f"bincount: weights must be 1-d, but has shape {weights.shape}")
        wide = "float64" if weights.device._supports("float64") else "float32"
        weights = tn.astype(weights, wide, copy=False)
    return tn.bincount(x, weights, minlength)


FUNCTIONS: dict[Function, Function] = {
    np.sum: _accumulation(tn.sum),
    np.prod: _accumulation(tn.prod),
    np.max: _reduction(tn.max),
    np.min: _reduction(tn.min),
    np.amax: _reduction(tn.max),
    np.amin: _reduction(tn.min),
    np.all: _reduction(tn.all),
    np.any: _reduction(tn.any),
    np.argmax: _reduction(tn.argmax),
    np.argmin: _reduction(tn.argmin),
    np.count_nonzero: _reduction(tn.count_nonzero),
    np.mean: lambda a, axis=None, *, out=None, keepdims=False: tn.mean(
        a, axis=axis, out=out, keepdims=keepdims
    ),
    np.var: _spread(tn.var),
    np.std: _spread(tn.std),
    np.cumsum: _scan(tn.cumulative_sum),
    np.cumprod: _scan(tn.cumulative_prod),
    np.empty_like: _empty_like,
    np.zeros_like: _like(tn.zeros),
    np.ones_like: _like(tn.ones),
    np.full_like: _full_like,
    np.concatenate: lambda arrays, axis=0, out=None: tn.concat(arrays, axis=axis, out=out),
    np.stack: lambda arrays, axis=0, out=None: tn.stack(arrays, axis=axis, out=out),
    np.transpose: _transpose,
    np.reshape: lambda a, shape: tn.reshape(a, shape),
    np.ravel: lambda a: a.ravel(),
    np.broadcast_to: lambda array, shape: tn.broadcast_to(array, shape),
    np.expand_dims: lambda a, axis: tn.expand_dims(a, axis),
    np.squeeze: lambda a, axis=None: tn.squeeze(a, axis),
    np.moveaxis: lambda a, source, destination: tn.moveaxis(a, source, destination),
    np.flip: lambda m, axis=None: tn.flip(m, axis=axis),
    np.roll: lambda a, shift, axis=None: tn.roll(a, shift, axis=axis),
    np.repeat: lambda a, repeats, axis=None: tn.repeat(a, repeats, axis=axis),
    np.take: lambda a, indices, axis=None: tn.take(a, indices, axis=axis),
    np.where: lambda condition, x, y: tn.where(condition, x, y),
    np.sort: lambda a, axis=-1: tn.sort(
        tn.reshape(a, -1) if axis is None else a, axis=-1 if axis is None else axis
    ),
    np.bincount: _bincount,
    np.copy: lambda a: _full_like(a, a),
    np.dot: _dot,
    np.tensordot: lambda a, b, axes=2: tn.tensordot(a, b, axes=axes),
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a: a.size,
    np.iscomplexobj: lambda x: x.dtype.kind == "c",
}
