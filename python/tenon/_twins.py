"""Tenon's twins of NumPy's functions, with NumPy's parameter names and defaults.

A twin leaves out the options that Tenon lacks, and a call that uses one does not reach it.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _tenon as tn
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


def _like(function: Function) -> Function:
    def twin(a: Array, dtype: Any = None, order: str = "K", *, shape: Any = None) -> Any:
        return function(
            a.shape if shape is None else shape,
            dtype=a.dtype if dtype is None else dtype,
            device=a.device,
            order="F" if order == "F" else "C",
        )

    return twin


def _transpose(a: Array, axes: Any = None) -> Array:
    return a.T if axes is None else tn.permute_dims(a, axes)


def _dot(a: Any, b: Any) -> Array:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return tn.multiply(a, b)
    return tn.tensordot(a, b, axes=(-1, -2 if np.ndim(b) > 1 else -1))


def _numpy_dtypes(function: Function) -> Function:
    return lambda *args: function(*(np.dtype(x.dtype) if isinstance(x, Array) else x for x in args))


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
    np.empty_like: _like(tn.empty),
    np.zeros_like: _like(tn.zeros),
    np.ones_like: _like(tn.ones),
    np.full_like: lambda a, fill_value, dtype=None, order="K", *, shape=None: _like(
        functools.partial(tn.full, fill_value=fill_value)
    )(a, dtype, order, shape=shape),
    np.concatenate: lambda arrays, axis=0, out=None: tn.concat(arrays, axis=axis, out=out),
    np.stack: lambda arrays, axis=0, out=None: tn.stack(arrays, axis=axis, out=out),
    np.transpose: _transpose,
    np.reshape: lambda a, shape: tn.reshape(a, shape),
    np.ravel: lambda a: tn.reshape(a, -1),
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
    np.copy: lambda a: tn.asarray(a, copy=True),
    np.dot: _dot,
    np.tensordot: lambda a, b, axes=2: tn.tensordot(a, b, axes=axes),
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a: a.size,
    np.result_type: _numpy_dtypes(np.result_type),
    np.iscomplexobj: lambda x: x.dtype.kind == "c",
}
