"""The aliases of the type stub. generate.py chooses an argument's conversion by these names."""

import os
from collections.abc import Iterable, Sequence
from types import EllipsisType
from typing import Any, Protocol, SupportsIndex, TypeAlias

from ._tenon import Array, Device, DType


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class SupportsArray(Protocol):
    """A pandas object, or another that NumPy can read."""

    def __array__(self) -> Any: ...


class SupportsArrayInterface(Protocol):
    """A Pillow image."""

    @property
    def __array_interface__(self) -> Any: ...


class SupportsDType(Protocol):
    """A NumPy dtype."""

    @property
    def itemsize(self) -> int: ...
    @property
    def kind(self) -> str: ...


class SupportsRead(Protocol):
    def read(self, count: int, /) -> bytes | None: ...


class SupportsWrite(Protocol):
    def write(self, data: bytes, /) -> object: ...


Output: TypeAlias = Array | SupportsDLPack | SupportsBuffer
ArrayLike: TypeAlias = (
    Output | SupportsArray | SupportsArrayInterface | complex | list[Any] | tuple[Any, ...]
)
# These have no conversion. A method converts an Operand once its own array has set the device; the
# others' functions make Python's own values into arrays on the host.
Operand: TypeAlias = ArrayLike
Numbers: TypeAlias = ArrayLike | Sequence[Any]
Pieces: TypeAlias = Iterable[ArrayLike]
RaggedArrays: TypeAlias = Iterable[ArrayLike]
Axis: TypeAlias = SupportsIndex
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Diagonal: TypeAlias = SupportsIndex
PaddedLength: TypeAlias = SupportsIndex
Copying: TypeAlias = bool | None
DTypeLike: TypeAlias = DType | SupportsDType | type | str
DeviceLike: TypeAlias = Device | str
Placement: TypeAlias = DeviceLike | None
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
File: TypeAlias = Path | SupportsRead | SupportsWrite
Index: TypeAlias = SupportsIndex | slice | EllipsisType | Output | Sequence[Any] | None
Subscript: TypeAlias = Index | tuple[Index, ...]
