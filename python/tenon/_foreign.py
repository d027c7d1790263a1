"""What other libraries' objects hold, where their memory or their items alone would mislead.

NumPy is not imported to look at a type: unless it is loaded, no object can be one of its own.
"""

import array
import itertools
import sys
from collections.abc import Iterable, Set
from typing import Any

from ._tenon import DType, asarray, isdtype

_NUMPY_PROTOCOLS = "__array__", "__array_interface__", "__array_struct__"


def _is_no_number(kind: type) -> bool:
    """Whether this is a NumPy scalar type such as a date, whose buffer is its raw bytes."""
    np = sys.modules.get("numpy")
    if not np or not issubclass(kind, np.generic):
        return False
    return not issubclass(kind, np.number | np.bool_) or issubclass(kind, np.timedelta64)


def traits(kind: type) -> tuple[bool, bool, bool, bool]:
    """The flags of py_traits, in the order of import/traits.h."""
    np = sys.modules.get("numpy")
    arrays = (np.ndarray,) if np else ()
    containers = (*arrays, bytearray, array.array)
    return (
        _is_no_number(kind) or (issubclass(kind, arrays) and hasattr(kind, "mask")),
        hasattr(kind, "is_neg") and hasattr(kind, "is_conj"),
        issubclass(kind, containers) and kind not in containers,
        hasattr(kind, "__radd__") and not hasattr(kind, "__dlpack__"),
    )


def vet(function: str, name: str, x: Any) -> None:
    """Refuses an object of a doubtful type, unless its memory is its value."""
    if _is_no_number(type(x)):
        raise TypeError(
            f"{function}: {name} is a {type(x).__name__}, which is no dtype of Tenon's;"
            " convert it to a number with astype"
        )
    if x.dtype.names is None and sys.modules["numpy"].any(x.mask):
        raise ValueError(
            f"{function}: {name} has masked elements, and Tenon has no masks;"
            " pass its filled(value) or compressed()"
        )


def _through_numpy(x: Any) -> Any:
    """The array that x gives by one of NumPy's protocols, or None if it has none."""
    if isinstance(x, type) or not any(
        hasattr(type(x), p) or hasattr(x, p) for p in _NUMPY_PROTOCOLS
    ):
        return None
    import numpy as np

    values = np.asanyarray(x)
    # Pillow's true pixels are bytes of 255.
    return values.view(np.uint8) != 0 if values.dtype == bool and values.ndim else values


def _check_integers(function: str, name: str, x: Any, floats: Any) -> None:
    """Refuses to make integers of a table or a column whose floats do not hold what it does."""
    if (floats != floats).any():
        raise ValueError(
            f"{function}: {name} has missing values, which no integer dtype has;"
            " pass its fillna(value), or use a floating dtype"
        )
    is_table = floats.ndim == 2 and hasattr(x, "columns") and hasattr(x, "dtypes")
    integral = (
        [getattr(dtype, "kind", None) in ("i", "u") for dtype in x.dtypes] if is_table else []
    )
    if any(integral) and (abs(floats[:, integral]) >= 2**53).any():
        raise ValueError(
            f"{function}: {name} has integers that would be rounded to floats on the way;"
            " pass its astype(dtype), or one column at a time"
        )


def values(function: str, name: str, x: Any, cast_to: DType | None) -> Any:
    """An object with a buffer of what x holds according to NumPy's protocols, or None."""
    found = _through_numpy(x)
    if found is None:
        return None
    if found.dtype == object:
        return asarray(found.tolist(), dtype=cast_to, device="cpu")
    if found.dtype.kind == "f" and cast_to and isdtype(cast_to, "integral"):
        _check_integers(function, name, x, found)
    return found


def _refuse_mapping(function: str, name: str, x: Any) -> None:
    if hasattr(x, "keys"):
        raise TypeError(
            f"{function}: {name} is a mapping, {type(x).__name__}; pass a list of its values"
        )


def items(function: str, name: str, x: Any) -> tuple[Any, ...]:
    """The items along a sequence's first axis. Iterating over a table would give its labels."""
    found = None if hasattr(x, "__dlpack__") else _through_numpy(x)
    if found is not None and found.dtype == object:
        return tuple(found.tolist())
    if found is not None:
        # It may be a copy, so what is written to its rows would be lost.
        found = found.view()
        found.flags.writeable = False
        return tuple(found)
    _refuse_mapping(function, name, x)
    return tuple(x)


def iterated(function: str, name: str, x: Any) -> tuple[Any, ...]:
    """The items of what stands for a list of arrays and is no sequence."""
    kind = type(x).__name__
    if isinstance(x, Set):
        raise TypeError(f"{function}: {name} is a set, {kind}; pass a list, which has an order")
    _refuse_mapping(function, name, x)
    try:
        iterator = iter(x)
    except TypeError:
        if isinstance(x, Iterable) and getattr(x, "ndim", None) != 0:
            raise
        raise TypeError(
            f"{function}: {name} must be a sequence of arrays or another iterable, not {kind}"
        ) from None
    # tuple(iterator) would call __iter__ again, which some iterators lack and some restart at.
    return tuple(map(next, itertools.repeat(iterator)))
