"""What load and save need from Python: the dict of a file's arrays, and file objects as streams."""

import errno
import io
import os
import warnings
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Self

from ._tenon import Array

# How many skipped entries a message names.
MOST_NAMED = 5
# Their file objects may go back by unpacking everything again, which would make a loop over the
# arrays in one of them quadratic.
UNPACKERS = {"gzip", "bz2", "lzma", "compression", "tarfile", "zipfile"}


class Archive(dict[str, Array]):
    """The arrays of a .npz or .safetensors file, by name.

    `metadata` holds a .safetensors file's metadata. `skipped` gives, for the name of each entry
    that was left out, the reason. It pickles as a plain dict, without either."""

    def __init__(self, /, *arrays: Any, **named: Array) -> None:
        super().__init__(*arrays, **named)
        self.metadata: dict[str, str] = {}
        self.skipped: dict[str, str] = {}

    def __missing__(self, name: str) -> Array:
        if name in self.skipped:
            raise KeyError(f"{name!r} was skipped: it {self.skipped[name]}")
        raise KeyError(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())

    def copy(self) -> Self:
        twin = type(self)(self)
        twin.metadata, twin.skipped = dict(self.metadata), dict(self.skipped)
        return twin

    __copy__ = copy

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        merged = self.copy()
        merged |= other
        return merged

    def __ror__(self, other: Any) -> Any:
        return type(self)(other) | self if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: Any) -> Self:  # type: ignore[override]
        self.update(other)
        if isinstance(other, Archive):
            self.metadata, self.skipped = (
                self.metadata | other.metadata,
                self.skipped | other.skipped,
            )
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.copy()
        twin.update(deepcopy(dict(self), memo))
        return twin


def listed(items: list[str], separator: str) -> str:
    rest = [f"and {len(items) - MOST_NAMED} more"] if len(items) > MOST_NAMED else []
    return separator.join(items[:MOST_NAMED] + rest)


def loaded(arrays: dict[str, Array], metadata: dict[str, str], skipped: dict[str, str]) -> Archive:
    """The result of load, with its one warning."""
    archive = Archive(arrays)
    archive.metadata, archive.skipped = metadata, skipped
    if skipped:
        reasons = listed([f"{name!r} {reason}" for name, reason in skipped.items()], "; ")
        warnings.warn(
            f"load: skipped {len(skipped)} of {len(arrays) + len(skipped)} entries: {reasons}. "
            "The result's .skipped lists them, and names= loads the others without this warning.",
            stacklevel=2,
        )
    return archive


def check_complete(arrays: Mapping[str, Any]) -> None:
    """Refuses to save what load has left entries out of."""
    skipped = arrays.skipped if isinstance(arrays, Archive) else {}
    if lost := [repr(name) for name in skipped if name not in arrays]:
        raise ValueError(
            f"save: the file would lose {listed(lost, ', ')}, which load skipped; "
            "save dict(x) to write only the arrays that were loaded"
        )


def metadata_to_save(arrays: object, given: object, inherit: bool) -> tuple[str, ...]:
    """Keys and values in turn. With `inherit`, None stands for what the arrays were loaded with."""
    if given is None:
        given = arrays.metadata if inherit and isinstance(arrays, Archive) else {}
    if not isinstance(given, Mapping):
        raise TypeError(f"save: metadata must be a dict of strings, not {type(given).__name__}")
    for key, value in given.items():
        if not isinstance(key, str) or not isinstance(value, str):
            raise TypeError(f"save: metadata must hold strings, but has {key!r}: {value!r}")
    return tuple(text for pair in given.items() for text in pair)


class Stream:
    """A binary file object, with the contracts of tn_file's callbacks. `picks` says that only some
    arrays are wanted, for which even a slow seek is worth its while."""

    def __init__(self, function: str, file: Any, picks: bool) -> None:
        mode = getattr(file, "mode", None)
        if isinstance(file, io.TextIOBase) or (
            hasattr(file, "encoding") and isinstance(mode, str) and "b" not in mode
        ):
            raise TypeError(f"{function}: the file is open as text; open it with 'b' in its mode")
        self.file = file
        name = getattr(file, "name", None)
        self.name = os.fsencode(name) if isinstance(name, str | bytes | os.PathLike) else b""
        unpacks = any(kind.__module__.partition(".")[0] in UNPACKERS for kind in type(file).__mro__)
        try:
            self.seeks = function == "load" and (picks or not unpacks) and bool(file.seekable())
        except AttributeError:  # also from within the method, for a member of a streamed tar
            self.seeks = False

    def read(self, count: int) -> bytes:
        data = self.file.read(count)
        if data is None:
            raise BlockingIOError(errno.EAGAIN, "load: the file does not wait for its data")
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"load: the file's read gave {type(data).__name__}, not bytes")
        return bytes(data)

    def write(self, data: bytes) -> int:
        count: int | None = self.file.write(data)
        if count is None and isinstance(self.file, io.RawIOBase):
            raise BlockingIOError(errno.EAGAIN, "save: the file does not wait for room")
        return len(data) if count is None else count

    def seek(self, offset: int, whence: int) -> int:
        self.file.seek(offset, whence)
        return int(self.file.tell())

    def flush(self) -> None:
        if hasattr(self.file, "flush"):
            self.file.flush()
