"""What is compared: inputs, rows and groups of rows, and the tables that come of them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The contestants that are modules in C or C++. The others run Python source.
NATIVE = ("tenon_c", "eigen", "clblast", "limits")
TITLES = {
    "tenon": "Tenon",
    "tenon_c": "Tenon",
    "tenon_opencl": "Tenon",
    "numpy": "NumPy",
    "torch": "PyTorch",
    "eigen": "Eigen",
    "clblast": "CLBlast",
}

Array = NDArray[Any]


@dataclass(frozen=True)
class Input:
    """An array, or a list of `count` arrays, that is the same in every process.

    The values are "whole" (-4 to 4, so that sums and products are exact in any order), "real",
    "ones", "tail" (zeros and then 1, 0, whose running sums stay finite however often they are
    taken) or "indices" (below the size). In a list, a negative extent is random up to that size.
    """

    shape: tuple[int, ...]
    dtype: str = "float32"
    values: str = "whole"
    count: int | None = None

    def make(self, rng: np.random.Generator) -> Array | list[Array]:
        if self.count is None:
            return self._array(rng, self.shape)
        extents = [
            rng.integers(1, 1 - n, self.count).tolist() if n < 0 else [n] * self.count
            for n in self.shape
        ]
        return [self._array(rng, shape) for shape in zip(*extents, strict=True)]

    def _array(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        array = np.zeros(shape, self.dtype)
        if self.values == "ones":
            array[...] = 1
        elif self.values == "tail":
            array[-2] = 1
        elif self.values == "real":
            array[...] = rng.standard_normal(shape, np.float32)
        elif self.values == "indices":
            array[...] = rng.integers(0, array.size, shape)
        elif self.dtype == "bool":
            array[...] = rng.integers(0, 2, shape, np.int8)
        else:
            for part in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
                part[...] = rng.integers(-4, 5, shape, np.int8)
        return array


@dataclass(frozen=True)
class Row:
    """One workload. `code` has Tenon first, and for each contestant Python source or the name of a
    native operation. Source that is not an expression leaves its result in `a`."""

    name: str
    inputs: dict[str, Input]
    code: dict[str, str]
    parts: tuple[str, ...] = ("",)  # the targets that it counts towards
    reference: str | None = None  # NumPy's source for the right result, if NumPy does not run
    arrays_of: str | None = None  # the library whose arrays Tenon is given, if not its own
    split: int = -1  # for a native contestant, the axes before this one are a matrix's rows
    flops: float = 0


@dataclass(frozen=True)
class Target:
    """The least speed, as a multiple of the best peer's, for the rows of one part of a group."""

    part: str = ""
    mean: float | None = None
    worst: float | None = None


@dataclass(frozen=True)
class Group:
    rows: list[Row]
    targets: list[Target]


@dataclass(frozen=True)
class Speed:
    """A row's speed as a multiple of what it is `beside`."""

    row: str
    ratio: float
    beside: str
    parts: tuple[str, ...] = ("",)


@dataclass
class Outcome:
    table: list[list[str]]  # the first line is the head
    speeds: list[Speed] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    beside: str = "the best peer"
