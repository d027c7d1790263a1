"""pad, with the forms in which NumPy takes widths and constants."""

import operator
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _tenon as tn
from ._tenon import Array

if TYPE_CHECKING:
    from ._typing import ArrayLike


def _has_items(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _sides(name: str, value: Any, ndim: int) -> tuple[Any, ...]:
    """One value for all sides, two for all axes, or two for each axis in turn."""
    if not _has_items(value):
        return (value,)
    if len(value) in (1, 2) and not any(map(_has_items, value)):
        return tuple(value)
    if len(value) in (1, ndim) and all(map(_has_items, value)):
        sides = tuple(side for pair in value if len(pair) in (1, 2) for side in (pair[0], pair[-1]))
        if len(sides) == 2 * len(value) and not any(map(_has_items, sides)):
            return sides
    raise ValueError(
        f"pad: {name} is {value!r:.80}, but must be a number, a pair (before, after), "
        f"or a pair for each axis, of which there are {ndim}"
    )


def _widths(pad_width: Any, ndim: int) -> tuple[Any, ...]:
    if not isinstance(pad_width, dict):
        return _sides("pad_width", pad_width, ndim)
    pairs: list[Any] = [(0, 0)] * ndim
    for axis, width in pad_width.items():
        if not -ndim <= operator.index(axis) < ndim:
            raise tn.AxisError(f"pad: axis {axis} is out of range for an array of {ndim} axes")
        pairs[axis] = width if _has_items(width) else (width,)
    return _sides("pad_width", pairs, ndim)


def pad(
    array: "ArrayLike",
    pad_width: "int | Sequence[Any] | Mapping[int, Any] | ArrayLike",
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    *,
    constant_values: "ArrayLike" = 0,
) -> Array:
    """The array with more elements before and after each axis.

    pad_width and constant_values are each a number, a pair (before, after), or a pair for each
    axis; pad_width may also be a dict by axis. A corner takes the constant of its last axis. The
    dtype must hold an integer array's constants exactly. Beyond a b c, "edge" gives c c, "reflect"
    b a, "symmetric" c b, and "wrap" a b."""
    x = array if type(array) is Array else tn.asarray(array)
    widths = (pad_width,) if type(pad_width) is int else _widths(pad_width, x.ndim)
    if type(constant_values) is int and constant_values == 0:
        return tn._pad(x, widths, mode)
    if mode != "constant":
        raise ValueError(f"pad: constant_values is given, but mode is {mode!r}, not 'constant'")
    values = _sides("constant_values", constant_values, x.ndim)
    result = tn._pad(x, widths, mode, values[0])
    if len(values) == 1:
        return result

    # A pad of nothing checks a constant as the first was, and gives it in x's dtype.
    nothing = tn.empty(0, dtype=x.dtype, device=x.device)
    constants = [tn._pad(nothing, (1, 0), mode, value) for value in values]
    for side in range(1, 2 * x.ndim):
        axis, width = side // 2, operator.index(widths[side % len(widths)])
        border = slice(result.shape[axis] - width, None) if side % 2 else slice(width)
        result[(*[slice(None)] * axis, border)] = constants[side % len(constants)]
    return result
