"""einsum's other form, in which a list of numbers follows each operand."""

import operator
import string
from typing import Any

# In this order, the implicit output is sorted by number.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _letter(label: Any) -> str:
    if label is Ellipsis:
        return "..."
    if isinstance(label, bool) or not hasattr(label, "__index__"):
        raise TypeError(f"einsum: a subscript must be an integer or ..., not {label!r}")
    if not 0 <= operator.index(label) < len(_LETTERS):
        raise ValueError(f"einsum: a subscript is {label}, but must be from 0 to 51")
    return _LETTERS[label]


def spell(given: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """The subscripts as a string, and the operands."""
    lists = given[1::2] + given[-1:] * (len(given) % 2)
    if len(given) < 2 or not all(hasattr(labels, "__iter__") for labels in lists):
        raise TypeError("einsum: give subscripts and then arrays, or each array and then its list")
    words = ["".join(map(_letter, labels)) for labels in lists]
    count = len(given) // 2
    return "->".join([",".join(words[:count]), *words[count:]]), given[: 2 * count : 2]
