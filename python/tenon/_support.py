"""The parts of the extension's types that are simpler in Python."""

import contextlib
import operator
import sys
from typing import SupportsIndex

from . import _tenon
from ._tenon import Array, DType, Segments, _Generator

_PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def dtype_name(dtype: object) -> str | None:
    """The name of the dtype that a Python type, or a NumPy dtype, type or code, stands for."""
    if type(dtype) is type and dtype in _PYTHON_TYPES:
        return _PYTHON_TYPES[dtype]
    # Without NumPy loaded, the object cannot be one of NumPy's.
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(dtype, numpy.dtype):
        return str(dtype.name)
    if numpy and isinstance(dtype, str):
        with contextlib.suppress(TypeError, ValueError, SyntaxError):
            return str(numpy.dtype(dtype).name)
    if numpy and isinstance(dtype, type) and dtype in numpy.sctypeDict.values():
        return str(numpy.dtype(dtype).name)
    return None


def numpy_attribute(dtype: DType, name: str) -> object:
    """An attribute that a dtype takes from NumPy's of the same name."""
    numpy = sys.modules.get("numpy")
    if not numpy or name.startswith("_") or dtype.name == "bfloat16":
        raise AttributeError(f"{dtype!r} has no attribute {name!r}")
    return getattr(numpy.dtype(dtype.name), name)


def represent(x: Array, values: str) -> str:
    """The repr of x, given its values as text."""
    opening = "Array("
    first, *others = values.split("\n")
    parts = ["\n".join([first, *(line and " " * len(opening) + line for line in others)])]
    if "..." in values or (x.size == 0 and x.ndim > 1):
        parts.append(f"shape={x.shape}")
    parts.append(f"dtype={x.dtype}")
    if x.device != "cpu":
        parts.append(f"device={x.device.name!r}")
    return f"{opening}{', '.join(parts)})"


def represent_segments(segments: Segments) -> str:
    """The call that would make them, or if there are many, their edges and sizes."""
    lengths = " ".join(str(segments.lengths).replace(",", " ").strip("[]").split())
    parts = [f"[{lengths.replace(' ', ', ')}]"]
    if "..." in lengths:
        parts.append(f"count={len(segments)}, total={segments.total}, longest={segments.longest}")
    if segments.device != "cpu":
        parts.append(f"device={segments.device.name!r}")
    return f"Segments({', '.join(parts)})"


def reduced(rebuild: str, version: int, state: tuple[object, ...]) -> tuple[object, ...]:
    """What __reduce__ returns, given the name of the extension's function that reads the state."""
    return getattr(_tenon, rebuild), (version, state)


def wide_integers(
    generator: _Generator,
    low: SupportsIndex,
    high: SupportsIndex | None,
    shape: tuple[int, ...],
    dtype: str,
    device: str,
) -> Array:
    """Generator.integers for a bound beyond int64, such as the 2**64 of a range of seeds."""
    start, end = (0, operator.index(low)) if high is None else map(operator.index, (low, high))
    limits = _tenon.iinfo(dtype)
    if start >= end:
        raise ValueError(f"integers: [{start}, {end}) is empty")
    if start < limits.min or end - 1 > limits.max:
        raise OverflowError(f"integers: [{start}, {end}) does not fit {dtype}")
    if end - start < 2**64:
        drawn = generator.integers(-(2**63), end - start - 2**63, shape, device=device)
        offsets = drawn.astype("uint64") ^ 2**63
    else:
        halves = generator.integers(0, 2**32, (*shape, 2), dtype="uint64", device=device)
        offsets = halves[..., 0] << 32 | halves[..., 1]
    return (offsets + start % 2**64).astype(dtype, copy=False)
