"""numpy.add.at and its like on a Tenon array, by scatter_reduce_into."""

import math
from typing import Any, Literal

import numpy as np

from . import _tenon as tn
from ._agreement import LISTS, is_importable, is_row_major, traps
from ._tenon import Array

COMBINERS: dict[Any, Literal["sum", "prod", "max", "min"]] = {
    np.add: "sum",
    np.multiply: "prod",
    np.maximum: "max",
    np.minimum: "min",
}
_ALL = slice(None)
_NUMBERS = bool, int, float, complex


def _is_array(x: Any) -> bool:
    return type(x) is Array or is_importable(x)


def _is_whole(item: Any) -> bool:
    return type(item) is slice and item == _ALL


def _items(subscript: Any) -> tuple[Any, ...]:
    return subscript if type(subscript) is tuple else (subscript,)


def _is_index_array(item: Any) -> bool:
    """Whether a subscript's item is an array of integers, or a list that starts as one."""
    if type(item) is list:
        return bool(item) and (type(item[0]) is int or _is_index_array(item[0]))
    return _is_array(item) and item.dtype.kind in "iu" and item.ndim > 0


def _survives_cast(values: Any, dtype: Any) -> bool:
    """Whether a floating dtype holds the values to its precision."""
    wide = np.asarray(values)
    with np.errstate(all="ignore"):
        return np.allclose(wide.astype(dtype), wide, np.finfo(dtype).eps, 0, equal_nan=True)


def at_agrees(ufunc: Any, a: Array, subscript: Any, values: Any) -> bool:
    """Whether the twin gives NumPy's values. NumPy computes each step in the dtype that a and the
    values promote to, a number counting as an array, and casts it back whatever is lost."""
    items = _items(subscript)
    arrays = sum(map(_is_index_array, items))
    if arrays == 0 or traps() or a.size == 0 or a.dtype.kind == "b":
        return False
    if arrays > 1 and not is_row_major(a):  # the twin would copy all of it
        return False
    if not all(_is_whole(item) or _is_index_array(item) for item in items):
        return False
    if not _is_array(values) and not isinstance(values, (*LISTS, *_NUMBERS, np.number)):
        return False
    dtype = values.dtype if _is_array(values) else np.asarray(values).dtype
    common = np.result_type(a.dtype, dtype)
    if common == a.dtype:
        return True
    if a.dtype.kind in "fc" and common.kind == a.dtype.kind:
        # A product may fit where its factor does not. A recording cannot look at the factors.
        must_fit = ufunc is np.multiply and not tn._is_recording()
        return not must_fit or _survives_cast(values, np.dtype(a.dtype))
    # A sum or product wraps alike early or late. A number that does not fit is refused.
    wraps_alike = ufunc in (np.add, np.multiply) or type(values) is int
    return common.kind in "iu" and wraps_alike


def _operand(values: Any, a: Array) -> Any:
    """The values as scatter_reduce_into takes them."""
    if type(values) in _NUMBERS:
        return values
    x = tn.asarray(values, device=a.device)
    return tn.astype(x, a.dtype, copy=False) if {x.dtype.kind, a.dtype.kind} <= {"i", "u"} else x


def _spread(values: Any, shape: tuple[int, ...], merged: tuple[int, ...]) -> Any:
    """Values that broadcast to `shape`, for that shape with some of its axes merged."""
    if type(values) is not Array or values.ndim == 0:
        return values
    return tn.reshape(tn.broadcast_to(values, shape), merged)


def _positions(a: Array, subscript: Any) -> Array:
    """The row-major position in `a` of each element of a[subscript], whatever that selects."""
    found: Any = None
    for axis, extent in enumerate(a.shape):
        step = math.prod(a.shape[axis + 1 :])
        along = tn.arange(extent, device=a.device) * step
        spread = tn.broadcast_to(tn.reshape(along, (extent,) + (1,) * (a.ndim - axis - 1)), a.shape)
        found = spread[subscript] if found is None else found + spread[subscript]
    return tn.zeros((), dtype="int64", device=a.device)[subscript] if found is None else found


def _merged(a: Array, items: tuple[Array, ...]) -> tuple[Array, tuple[Array]]:
    """A row-major `a` with the axes of these index arrays as one, and the indices in that."""
    extents, rest = a.shape[: len(items)], a.shape[len(items) :]
    try:
        tn.broadcast_shapes(*(x.shape for x in items))
    except ValueError as error:
        raise IndexError(f"at: the index arrays do not broadcast: {error}") from None
    # take checks each index against its own axis, and counts a negative one from the end.
    first, *others = (
        tn.take(tn.arange(extent, device=a.device) * math.prod(extents[axis + 1 :]), indices)
        for axis, (extent, indices) in enumerate(zip(extents, items, strict=True))
    )
    return tn.reshape(a, (math.prod(extents), *rest), copy=False), (sum(others, first),)


def combine_at(ufunc: Any, a: Array, subscript: Any, values: Any) -> None:
    op = COMBINERS[ufunc]
    if a.dtype.kind == "b":  # NumPy's sum of bools is their disjunction
        op = "max" if op in ("sum", "max") else "min"
    values = _operand(values, a)
    items = tuple(
        tn.asarray(x, device=a.device) if _is_index_array(x) or is_importable(x) else x
        for x in _items(subscript)
    )
    if 1 < len(items) <= a.ndim and all(map(_is_index_array, items)) and is_row_major(a):
        a, items = _merged(a, items)
    chosen = [axis for axis, item in enumerate(items) if not _is_whole(item)]
    if len(chosen) == 1 and len(items) <= a.ndim and _is_index_array(indices := items[chosen[0]]):
        before, after = a.shape[: chosen[0]], a.shape[chosen[0] + 1 :]
        values = _spread(values, (*before, *indices.shape, *after), (*before, indices.size, *after))
        tn.scatter_reduce_into(a, tn.reshape(indices, -1), values, op=op, axis=chosen[0])
        return
    positions = _positions(a, items)
    values = _spread(values, positions.shape, (positions.size,))
    is_view = is_row_major(a)
    flat = tn.reshape(a, -1, copy=not is_view)
    tn.scatter_reduce_into(flat, tn.reshape(positions, -1), values, op=op)
    if not is_view:
        a[...] = tn.reshape(flat, a.shape)
