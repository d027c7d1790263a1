"""Tenon's twins of numpy.fft's functions, with NumPy's parameters, dtypes and exceptions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _tenon as tn
from . import fft
from ._agreement import function_agrees, is_importable, leaves, traps
from ._tenon import Array

Function = Callable[..., Any]

# Some versions of NumPy leave these functions' `out` unwritten, and return a new array.
_MAY_IGNORE_OUT = {np.fft.hfft, np.fft.ifft2, np.fft.irfft2}


def _finished(result: Array, source: Array, out: Any) -> Any:
    if source.dtype == "float16" and result.dtype.kind == "f":
        result = tn.astype(result, source.dtype)
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but the result has {result.shape}")
    return tn.positive(result, out=out)


def _along_axis(transform: Function) -> Function:
    def twin(a: Array, n: Any = None, axis: Any = -1, norm: Any = None, out: Any = None) -> Any:
        result = transform(a, n=n, axis=axis, norm="backward" if norm is None else norm)
        return _finished(result, a, out)

    return twin


def _along_axes(whole: Function, last: Function, other: Function, default_axes: Any) -> Function:
    """`whole` does what `last` does along the last of the axes and `other` along the rest."""

    def twin(
        a: Array, s: Any = None, axes: Any = default_axes, norm: Any = None, out: Any = None
    ) -> Any:
        norm = "backward" if norm is None else norm
        axes = list(range(-(a.ndim if s is None else len(s)), 0) if axes is None else axes)
        extents = [a.shape[axis] for axis in axes]
        if s is not None and len(s) != len(axes):
            raise ValueError(f"s has {len(s)} entries, but axes has {len(axes)}")
        if not axes and last is other:
            return a
        if s is None:
            s = [*extents[:-1], 2 * extents[-1] - 2 if last is fft.irfft else extents[-1]]
        s = [extent if n == -1 else n for n, extent in zip(s, extents, strict=True)]
        if len(axes) > 1 and len({axis % a.ndim for axis in axes}) == len(axes) and None not in s:
            result = whole(a, s=s, axes=axes, norm=norm)
            return _finished(result, result, out)
        # NumPy takes an axis as often as it is listed.
        steps = [*zip([other] * (len(axes) - 1) + [last], s, axes, strict=True)]
        source = result = a
        for transform, n, axis in steps if last is fft.irfft else steps[::-1]:
            source, result = result, transform(result, n=n, axis=axis, norm=norm)
        return _finished(result, source, out)

    return twin


def _shift(direction: int) -> Function:
    def twin(x: Array, axes: Any = None) -> Array:
        if not np.iterable(axes):
            axes = range(x.ndim) if axes is None else [axes]
        return tn.roll(x, [direction * (x.shape[axis] // 2) for axis in axes], axis=axes)

    return twin


FFT: dict[Function, Function] = {
    **{
        getattr(np.fft, name): _along_axis(getattr(fft, name))
        for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    },
    **{
        getattr(np.fft, name + suffix): _along_axes(
            getattr(fft, f"{name}n"), getattr(fft, name), getattr(fft, name.replace("r", "")), axes
        )
        for name in ("fft", "ifft", "rfft", "irfft")
        for suffix, axes in (("2", (-2, -1)), ("n", None))
    },
    np.fft.fftshift: _shift(1),
    np.fft.ifftshift: _shift(-1),
}


def _are_integers(values: Any) -> bool:
    return all(type(x) is int or isinstance(x, np.integer) for x in leaves([values]))


def fft_agrees(function: Function, arguments: Mapping[str, Any]) -> bool:
    """As _agreement.function_agrees, for these functions."""
    x, out = arguments.get("a", arguments.get("x")), arguments.get("out")
    if type(x) is not Array or x.ndim == 0 or x.size == 0 or traps():
        return False
    if "x" in arguments:
        axes = arguments.get("axes")
        return function_agrees(function, {"x": x}) and (axes is None or _are_integers(axes))
    suffix, lengths = function.__name__[-1], arguments.get("n", arguments.get("s"))
    axes = arguments.get("axis", arguments.get("axes", {"t": -1, "2": (-2, -1), "n": None}[suffix]))
    if axes is None and lengths is None:
        axes = tuple(range(x.ndim))
    # NumPy warns of an s that has a None, or that comes without axes.
    if not _are_integers(axes) or not (lengths is None or _are_integers(lengths)):
        return False
    axes = leaves([axes])
    if out is not None:
        # NumPy stores the result of each axis there.
        once = len({axis % x.ndim for axis in axes}) == len(axes) > 0
        fits = suffix == "t" or (once and lengths is None)
        return (
            fits and function not in _MAY_IGNORE_OUT and (type(out) is Array or is_importable(out))
        )
    # Both keep the order of the axes in memory, if there is one.
    steps = [abs(stride) for extent, stride in zip(x.shape, x.strides, strict=True) if extent > 1]
    return len(steps) < 2 or (0 not in steps and len(set(steps)) == len(steps))
