"""NumPy's dispatch protocols, through which Dask computes on its chunks.

A NumPy function that has a twin in Tenon runs in Tenon, on the arrays' device. Any other runs in
NumPy on the memory of CPU arrays, and is refused for a GPU's. Either way, arrays come back as Tenon
arrays.
"""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from . import _tenon as tn
from ._tenon import Array, Device
from ._twins import FUNCTIONS, UFUNC_NAMES

_signature = functools.cache(inspect.signature)


def to_numpy(x: Array, dtype: Any, copy: bool | None) -> Any:
    if x.device != "cpu":
        raise TypeError(f'NumPy cannot read an array on {x.device}; move it with to_device("cpu")')
    if x.dtype == "bfloat16":
        raise TypeError("NumPy has no bfloat16; convert the array with astype(tenon.float32)")
    return np.asarray(memoryview(x), dtype=dtype, copy=copy)


def _map(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies a function to the leaves of nested lists, tuples and dicts."""
    if type(value) is dict:
        return {key: _map(function, item) for key, item in value.items()}
    if not isinstance(value, list | tuple):
        return function(value)
    rebuild = getattr(value, "_make", list if isinstance(value, list) else tuple)
    return rebuild(_map(function, item) for item in value)


def _is_importable(value: object) -> bool:
    return type(value) is np.ndarray and value.dtype.char in "?bBhHiIlLqQefdFD"


def _bring(device: Device, operands: Any) -> Any:
    """Uploads the NumPy arrays and scalars among the operands of a call on a GPU."""

    def upload(value: Any) -> Any:
        hosted = _is_importable(value) or isinstance(value, np.number | np.bool)
        return tn.asarray(value, device=device) if hosted else value

    return operands if device == "cpu" else _map(upload, operands)


def _run_in_numpy(
    function: Callable[..., Any], device: Device, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    originals: dict[int, Any] = {}

    def lower(value: Any) -> Any:
        lowered = to_numpy(value, None, None) if isinstance(value, Array) else value
        if isinstance(value, tn.DType):
            lowered = np.dtype(value)
        originals[id(lowered)] = value
        return lowered

    def lift(value: Any) -> Any:
        if not _is_importable(value):
            return value
        original = originals.get(id(value))
        if isinstance(original, Array) or (original is not None and "out" in kwargs):
            return original
        return tn.asarray(value, device=device)

    return _map(lift, function(*_map(lower, tuple(args)), **_map(lower, dict(kwargs))))


def _is_foreign_type(kind: type) -> bool:
    """Whether a type that takes part in the dispatch should be left to serve the call."""
    return kind is not Array and kind is not np.ndarray


def serve_function(
    x: Array,
    function: Callable[..., Any],
    types: Collection[type],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
) -> Any:
    if any(map(_is_foreign_type, types)):
        return NotImplemented
    twin = FUNCTIONS.get(function)
    if twin:
        try:
            _signature(twin).bind(*args, **kwargs)
        except TypeError:
            pass  # an option that the twin lacks
        else:
            rest = dict(kwargs)
            out = {"out": rest.pop("out")} if "out" in rest else {}
            return twin(*_bring(x.device, tuple(args)), **_bring(x.device, rest), **out)
    return _run_in_numpy(function, x.device, args, kwargs)


def serve_ufunc(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    ufunc, method, *inputs = args
    operands = [*inputs, *kwargs.get("out", ())]
    if any(_is_foreign_type(type(x)) and hasattr(x, "__array_ufunc__") for x in operands):
        return NotImplemented
    device = next((x.device for x in operands if isinstance(x, Array)), Device("cpu"))
    if method == "__call__" and ufunc is np.add and "dtype" in kwargs:
        # Dask sums the blocks of a matrix product so.
        kwargs = dict(kwargs)
        if (dtype := kwargs.pop("dtype")) is not None:
            inputs = [tn.asarray(x, dtype=dtype, device=device) for x in inputs]
    name = ufunc.__name__
    twin = getattr(tn, UFUNC_NAMES.get(name, name), None)
    if (
        twin
        and getattr(np, name, None) is ufunc
        and method == "__call__"
        and set(kwargs) <= {"out"}
    ):
        return twin(*_bring(device, inputs), out=kwargs.get("out", [None])[0])
    return _run_in_numpy(getattr(ufunc, method), device, inputs, kwargs)
