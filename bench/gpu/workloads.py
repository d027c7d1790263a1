"""What timings.py measures, with the targets for an H100."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from libraries import Call, Library, adam_factors, adam_update, pinned

generator = np.random.default_rng(0)


@dataclass
class Workload:
    name: str
    prepare: Callable[[Library], Call]
    expected: np.ndarray
    calls: int = 1  # between two waits
    speedups: dict[str, float] = field(default_factory=dict)
    bytes_moved: int = 0
    bandwidth: float = 0  # as a share of a copy's


def random(*shape: int) -> np.ndarray:
    return generator.random(shape, np.float32) - np.float32(0.5)


def applying(function: Callable[..., Any], *inputs: np.ndarray) -> Callable[[Library], Call]:
    """Prepares function(library, *inputs), with the inputs on the device."""

    def prepare(library: Library) -> Call:
        arrays = [library.upload(x) for x in inputs]
        return lambda: function(library, *arrays)

    return prepare


def large(side: int) -> Iterator[Workload]:
    """The copy comes first, since the others are judged against it."""
    x, y = random(side, side), random(side, side)
    flat, size = x.ravel(), f"{side} x {side}"
    wide = np.float64

    def row(name: str, prepare: Any, expected: Any, passes: int, share: float = 0.9) -> Workload:
        return Workload(f"{name}, {size}", prepare, expected, 10, {}, passes * x.nbytes, share)

    def concat(axis: int) -> Workload:
        prepare = applying(lambda lib, a, b: lib.concat([a, b], axis), x, y)
        return row(f"concat of 2 along axis {axis}", prepare, np.concat([x, y], axis), 4)

    def sums(axis: int) -> Workload:
        prepare = applying(lambda lib, a: lib.xp.sum(a, axis=axis), x)
        return row(f"sum along axis {axis}", prepare, x.sum(axis, wide), 1)

    def scan(name: str, values: np.ndarray, axis: int) -> Workload:
        prepare = applying(lambda lib, a: lib.cumulative_sum(a, axis), values)
        return row(f"cumulative sum {name}", prepare, values.cumsum(axis, wide), 2, 0.6)

    def chain(xp: Any, a: Any, b: Any) -> Any:
        return xp.tanh(a * b + 0.5) * a - b * b

    def compiled_chain(lib: Library) -> Call:
        xp = lib.xp
        function = lib.compile(lambda a, b: chain(xp, a, b))
        return applying(lambda _, a, b: function(a, b), x, y)(lib)

    yield row("copy", applying(lambda lib, a: lib.copy(a), x), x, 2)
    yield row("add", applying(lambda _, a, b: a + b, x, y), x + y, 3)
    yield row("add a transpose", applying(lambda _, a, b: a + b.T, x, y), x + y.T, 3)
    chained = chain(np, x, y)
    yield row("chain of 6", applying(lambda lib, a, b: chain(lib.xp, a, b), x, y), chained, 3, 0)
    yield row("chain of 6, compiled (PyTorch: eager)", compiled_chain, chained, 3)
    yield row("sum", applying(lambda lib, a: lib.xp.sum(a), x), np.array(x.sum(dtype=wide)), 1)
    yield scan("of all", flat, 0)
    for axis in (0, 1):
        yield concat(axis)
        yield sums(axis)
        yield scan(f"along axis {axis}", x, axis)


def many(count: int) -> Iterator[Workload]:
    pieces = [random(length) for length in generator.integers(1, 256, count)]
    whole = np.concat(pieces)
    targets = {"PyTorch": 10.0, "CuPy": 5.0}

    def joining(make: Callable[[Library, list[Any]], Call]) -> Callable[[Library], Call]:
        return lambda lib: make(lib, [lib.upload(piece) for piece in pieces])

    def splitting(method: str) -> Callable[[Library], Call]:
        def prepare(lib: Library) -> Call:
            outs = [lib.upload(np.zeros_like(piece)) for piece in pieces]
            split = getattr(lib, method)(outs, lib.upload(whole))
            return lambda: split() or outs

        return prepare

    concat = joining(lambda lib, arrays: lambda: lib.concat(arrays, 0))
    read = joining(lambda lib, arrays: lib.reader(arrays))
    yield Workload(f"concat of {count:,} small", concat, whole, speedups=targets)
    yield Workload(f"split into {count:,}", splitting("splitter"), whole, speedups=targets)
    yield Workload(f"read a joint of {count:,}", read, whole)
    yield Workload(f"write a joint of {count:,}", splitting("writer"), whole)


def padding(count: int, width: int) -> Iterator[Workload]:
    rows = [random(length) for length in [*generator.integers(1, width, count - 1), width]]
    batch = np.stack([np.pad(row, (0, width - len(row))) for row in rows])
    size = f"{count:,} host rows of up to {width}"

    def unpad(lib: Library) -> Call:
        outs = [np.zeros_like(row) for row in rows]
        call = lib.unpadder(outs, lib.upload(batch))
        return lambda: call() or outs

    yield Workload(f"pad {size}", lambda lib: lib.padder(rows, width), batch)
    yield Workload(f"unpad into {size}", unpad, np.concat(rows))


def temporaries(side: int) -> Workload:
    x = random(side, side)
    prepare = applying(lambda _, a: (a + a) * (a - a), x)
    return Workload(
        f"(a + a) * (a - a), {side} x {side}", prepare, np.zeros_like(x), 5, {"PyTorch": 0.95}
    )


def uploads(length: int) -> Iterator[Workload]:
    def upload(kind: str, x: np.ndarray) -> Workload:
        name = f"upload {x.nbytes >> 10:,} KiB of {kind} memory"
        return Workload(name, lambda lib: lambda: lib.upload(x), x, speedups={"PyTorch": 0.95})

    yield upload("ordinary", random(length))
    yield upload("pinned", pinned(random(length)))


def adam(count: int, longest: int) -> Workload:
    lengths = generator.integers(1, longest, count)
    parameters, gradients = [random(n) for n in lengths], [random(n) for n in lengths]
    expected = np.concat(parameters)
    state = np.zeros_like(expected), np.zeros_like(expected)
    adam_update(np, expected, np.concat(gradients), *state, *next(adam_factors()))

    def prepare(lib: Library) -> Call:
        arrays = [lib.upload(p) for p in parameters]
        step = lib.adam(arrays, [lib.upload(g) for g in gradients])
        return lambda: step() or arrays

    name = f"Adam over {count:,} arrays of up to {longest:,}, compiled (PyTorch: fused)"
    return Workload(name, prepare, expected, 10, {"PyTorch": 1.0})


def product(side: int, dtype: type) -> Workload:
    """PyTorch's float32 and complex64 products are one call of cuBLAS."""
    a, b = random(side, side).astype(dtype), random(side, side).astype(dtype)
    prepare = applying(lambda _, x, y: x @ y, a, b)
    return Workload(f"GEMM {dtype.__name__}, {side}", prepare, a @ b, 5, {"PyTorch": 0.97})


def matrices(count: int, n: int) -> Iterator[Workload]:
    """Tenon, like PyTorch, waits after each call to look for failures."""
    a = random(count, n, n) + np.float32(n**0.5) * np.eye(n, dtype=np.float32)
    size = f"{count:,} of {n} x {n}"
    inverses = applying(lambda lib, x: lib.xp.linalg.inv(x), a)
    yield Workload(f"inv, {size}", inverses, np.linalg.inv(a), 5)
    if n <= 32:
        symmetric = a + a.mT
        values = applying(lambda lib, x: lib.xp.linalg.eigh(x)[0], symmetric)
        yield Workload(f"eigh, {size}", values, np.linalg.eigvalsh(symmetric), 5)


def sorts(count: int, length: int) -> Workload:
    x = random(count, length)
    prepare = applying(lambda lib, a: lib.sort(a), x)
    return Workload(f"sort, {count:,} of {length:,}", prepare, np.sort(x), 5)


def all_workloads(rehearse: bool) -> Iterator[Workload]:
    for count in [40] if rehearse else [1024, 4000, 16384]:
        yield from many(count)
    yield from padding(64, 500)
    yield from padding(40 if rehearse else 4000, 60)
    x = random(16)
    yield Workload("add 16 elements", applying(lambda _, a: a + a, x), x + x, 200)
    # 256 MiB, five times an H100's cache.
    yield from large(64 if rehearse else 8192)
    # 1 GiB, so that the temporaries exceed a cache of a fixed size.
    yield temporaries(64 if rehearse else 16384)
    yield from uploads(1 << (10 if rehearse else 24))
    for count, longest in [(5, 300)] if rehearse else [(250, 1 << 10), (250, 1 << 19)]:
        yield adam(count, longest)
    for side in [32] if rehearse else [1024, 4096]:
        yield product(side, np.float32)
        yield product(side, np.complex64)
    for count, length in [(3, 50)] if rehearse else [(1, 1 << 24), (16384, 1024)]:
        yield sorts(count, length)
    for count, n in [(5, 4), (2, 8)] if rehearse else [(10_000, 4), (1000, 16), (1, 1000)]:
        yield from matrices(count, n)
