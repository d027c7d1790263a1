"""What is compared: inputs, rows and groups of rows, and their measurements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Input:
    """An array, or a list of `count` arrays, that is the same in every process.

    The values are "whole" (-4 to 4, so that sums and products are exact in any order), "real",
    "positive", "ascending", "zeros", "ones", "tail" (zeros and then 1, 0, whose running sums stay
    finite however often they are taken), "indices" (below `scale`, or else the size), "lengths"
    (from 1 to `scale`), "uneven" (lengths that are exponentially distributed about `scale`, of
    which a tenth are then 0), "regular" (well-conditioned matrices that need pivoting) or
    "definite" (symmetric ones with positive eigenvalues). In a list, a negative extent is random up
    to that size, and the same in every list of that length.
    """

    shape: tuple[int, ...]
    dtype: str = "float32"
    values: str = "whole"
    count: int | None = None
    scale: int = 0

    def lengths(self) -> Array:
        """The values of either kind of lengths. They size other inputs, so they need no seed."""
        rng = np.random.default_rng(self.shape)
        if self.values == "lengths":
            return rng.integers(1, self.scale + 1, self.shape)
        drawn = rng.exponential(self.scale, self.shape) * (rng.random(self.shape) > 0.1)
        return drawn.astype(np.int64)

    def make(self, rng: np.random.Generator) -> Array | list[Array]:
        if self.count is None:
            return self._array(rng, self.shape)
        sizes = np.random.default_rng(self.count)
        extents = [
            sizes.integers(1, 1 - n, self.count).tolist() if n < 0 else [n] * self.count
            for n in self.shape
        ]
        return [self._array(rng, shape) for shape in zip(*extents, strict=True)]

    def _array(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        array = np.zeros(shape, self.dtype)
        if self.values == "zeros":
            return array
        if self.values == "ones":
            array[...] = 1
        elif self.values == "tail":
            array[-2] = 1
        elif self.values == "real":
            array[...] = rng.standard_normal(shape, np.float32)
        elif self.values == "positive":
            array[...] = rng.uniform(0.1, 10, shape)
        elif self.values == "ascending":
            array[...] = np.sort(rng.standard_normal(shape))
        elif self.values == "indices":
            array[...] = rng.integers(0, self.scale or array.size, shape)
        elif self.values in ("lengths", "uneven"):
            array[...] = self.lengths()
        elif self.values in ("regular", "definite"):
            array[...] = self._matrices(rng, shape)
        elif self.dtype == "bool":
            array[...] = rng.integers(0, 2, shape, np.int8)
        else:
            for part in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
                part[...] = rng.integers(-4, 5, shape, np.int8)
        return array

    def _matrices(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """The identity, and noise whose norm is about 0.7."""
        n = shape[-1]
        x: Array = np.eye(n) + rng.uniform(-0.6, 0.6, shape) / n**0.5
        if self.values == "definite":
            return np.asarray((x + x.mT) / 2)
        return np.take_along_axis(x, rng.random((*shape[:-1], 1)).argsort(axis=-2), axis=-2)


@dataclass(frozen=True)
class Row:
    """One workload. `code` has Tenon first, and for each contestant Python source or the name of a
    native operation. Source without a value leaves its result in `out`, or else in `a`."""

    name: str
    inputs: dict[str, Input]
    code: dict[str, str]
    parts: tuple[str, ...] = ("",)  # the targets that it counts towards
    reference: str | None = None  # NumPy's source for the right result, if NumPy does not run
    setup: dict[str, str] = field(default_factory=dict)  # source that runs once, untimed
    native_out: Input | None = None  # memory for a native contestant's result; else the input `out`
    slack: float = 1e-6  # an error that is allowed however small the element
    invariants: Callable[[Array], list[Array]] | None = None  # compared in place of the result
    split: int = -1  # for a native contestant, the axes before this one are a matrix's rows
    flops: float = 0


@dataclass(frozen=True)
class Target:
    """The least speed, as a multiple of the best peer's, for the rows of one part of a group."""

    part: str = ""
    mean: float | None = None
    worst: float | None = None
    beside: str = ""  # contestants' titles, with ", " between, to take the place of the peers


@dataclass(frozen=True)
class Measurement:
    name: str
    seconds: dict[str, float]  # of one call, by each contestant's title
    parts: Sequence[str] = ("",)
    figures: dict[str, float] = field(default_factory=dict)  # others, by their unit


@dataclass(frozen=True)
class Group:
    """Rows to be raced, or else a function that takes a race.Field and measures in its own way."""

    rows: list[Row] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    measure: Callable[..., list[Measurement]] | None = None
