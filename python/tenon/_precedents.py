"""The calls of NumPy's functions that went straight to their twin, so that a loop decides once.

Whether a twin agrees with NumPy depends on the arguments' forms, never on an array's values. A form
is an array's dtype, shape, strides and device, or an option's type and value.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from ._tenon import Array, DType

# Room for the distinct calls of a large loop, in under a megabyte.
_MOST_PRECEDENTS = 1024
# A longer list of arrays costs more to join than to judge.
_MOST_ITEMS = 8
_DTYPES = [np.dtype(code) for code in "?bBhHiIlLqQefdFD"]
_NUMBERS = {bool, int, float, complex, *(dtype.type for dtype in _DTYPES)}
_OPTIONS = {*_NUMBERS, type(None), str, type, DType, *map(type, _DTYPES)}

_twins: dict[Hashable, Callable[..., Any]] = {}
find = _twins.get


def _forms(values: Iterable[Any], ufunc: bool) -> tuple[Hashable, ...] | None:
    forms: list[Any] = []
    for x in values:
        kind = type(x)
        if kind is Array or kind is np.ndarray:
            layout = x.size > 0 if ufunc and x.ndim < 2 else (x.shape, x.strides)
            forms.append((kind, x.dtype, x.device, layout))
        elif kind in _OPTIONS:
            forms.append((kind, x) if not ufunc or kind not in _NUMBERS else kind)
        elif (kind is tuple or kind is list) and len(x) <= _MOST_ITEMS:
            if (items := _forms(x, ufunc)) is None:
                return None
            forms.append((kind, items))
        else:
            return None
    return tuple(forms)


def key_of(
    function: Hashable, args: Iterable[Any], kwargs: Mapping[str, Any], ufunc: bool
) -> Hashable:
    """What calls that are judged alike have in common, or None if an argument has no form. For a
    ufunc, neither a number's value nor a vector's length counts."""
    forms = _forms([*args, *kwargs.values()] if kwargs else args, ufunc)
    return forms and (function, forms, *kwargs)


def remember(key: Hashable, twin: Callable[..., Any]) -> None:
    if len(_twins) >= _MOST_PRECEDENTS:
        _twins.clear()
    if key:
        _twins[key] = twin
