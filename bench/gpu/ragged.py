"""The workloads over segments, and those of inference. PyTorch's and CuPy's scatters use atomics,
so their sums change from run to run; Tenon's do not."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import tenon as tn
from libraries import Call, Library
from workloads import Workload, applying, generator, random

Prepare = Callable[[Library], Call]


def each(tenon: Prepare, torch: Prepare, cupy: Prepare) -> Prepare:
    return lambda lib: {"tenon": tenon, "torch": torch}.get(lib.xp.__name__, cupy)(lib)


def plain_softmax(xp: Any, x: Any, axis: int) -> Any:
    powers = xp.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def added_at(xp: Any, count: int, indices: Any, x: Any) -> Any:
    out = xp.zeros((count, *x.shape[1:]), dtype=x.dtype)
    xp.add.at(out, indices, x)
    return out


def segments(name: str, lengths: np.ndarray, *width: int) -> Iterator[Workload]:
    """None is empty. CuPy's softmax subtracts the greatest of all, for want of a segment's."""
    count, offsets = len(lengths), np.concat([[0], np.cumsum(lengths)])
    x, owners = random(int(offsets[-1]), *width), np.repeat(np.arange(count), lengths)

    def tenon(method: str) -> Prepare:
        def prepare(lib: Library) -> Call:
            call, values = getattr(tn.Segments(lib.upload(lengths)), method), lib.upload(x)
            return lambda: call(values)

        return prepare

    def torch_fold(lib: Library, values: Any, bounds: Any, kind: str = "sum") -> Any:
        return lib.xp.segment_reduce(values, kind, offsets=bounds, unsafe=True)

    def torch_softmax(lib: Library, values: Any, bounds: Any, rows: Any) -> Any:
        powers = (values - torch_fold(lib, values, bounds, "max")[rows]).exp_()
        return powers.div_(torch_fold(lib, powers, bounds)[rows])

    def softmax(xp: Any, values: Any, rows: Any) -> Any:
        powers = xp.exp(values - values.max())
        return powers / added_at(xp, count, rows, powers)[rows]

    sums = each(
        tenon("sum"),
        applying(torch_fold, x, offsets),
        applying(lambda lib, values, rows: added_at(lib.xp, count, rows, values), x, owners),
    )
    softmaxes = each(
        tenon("softmax"),
        applying(torch_softmax, x, offsets, owners),
        applying(lambda lib, values, rows: softmax(lib.xp, values, rows), x, owners),
    )
    wide, targets = x.astype(np.float64), {"PyTorch": 1.0, "CuPy": 1.0}
    totals, powers = np.add.reduceat(wide, offsets[:-1]), np.exp(wide)
    shares = powers / np.add.reduceat(powers, offsets[:-1])[owners]
    yield Workload(f"segment sum, {name}", sums, totals, 5, targets)
    yield Workload(f"segment softmax, {name}", softmaxes, shares, 5, targets)


def softmax(rows: int, length: int, axis: int) -> Workload:
    x = random(rows, length)
    prepare = each(
        applying(lambda _, a: tn.softmax(a, axis=axis), x),
        applying(lambda _, a: a.softmax(axis), x),
        applying(lambda lib, a: plain_softmax(lib.xp, a, axis), x),
    )
    name = f"softmax along axis {axis}, {rows:,} x {length:,}"
    return Workload(name, prepare, plain_softmax(np, x, axis), 10, {"PyTorch": 1.0})


def scatter_add(count: int, bins: int, *width: int) -> Workload:
    """Tenon waits in each call, to check the indices."""
    x, indices = random(count, *width), generator.integers(0, bins, count)

    def tenon(_: Library, places: Any, values: Any) -> Any:
        out = tn.zeros((bins, *width), dtype=values.dtype, device=values.device)
        tn.scatter_reduce_into(out, places, values)
        return out

    prepare = each(
        applying(tenon, indices, x),
        applying(lambda _, at, a: a.new_zeros(bins, *width).index_add_(0, at, a), indices, x),
        applying(lambda lib, at, a: added_at(lib.xp, bins, at, a), indices, x),
    )
    name = f"scatter-add of {' x '.join(f'{n:,}' for n in x.shape)} into {bins:,}"
    return Workload(name, prepare, added_at(np, bins, indices, x), 5)


def top(rows: int, length: int, k: int) -> Workload:
    x = random(rows, length)

    def by_sorting(xp: Any, a: Any) -> Any:
        return xp.sort(a, axis=1)[:, : -k - 1 : -1]

    prepare = each(
        applying(lambda _, a: tn.top_k(a, k)[0], x),
        applying(lambda _, a: a.topk(k)[0], x),
        applying(lambda lib, a: by_sorting(lib.xp, a), x),
    )
    name = f"top {k} of {rows:,} x {length:,} (CuPy: a sort)"
    return Workload(name, prepare, by_sorting(np, x), 5, {"PyTorch": 1.0})


def grouped(count: int, usual: int, side: int) -> Workload:
    lengths = generator.geometric(1 / usual, count)
    bounds = list(pairwise([0, *np.cumsum(lengths).tolist()]))
    x, weights = random(int(lengths.sum()), side), random(count, side, side)

    def loop(xp: Any, a: Any, b: Any) -> Any:
        out = xp.empty_like(a)
        for i, (start, end) in enumerate(bounds):
            xp.matmul(a[start:end], b[i], out=out[start:end])
        return out

    def tenon(lib: Library) -> Call:
        runs = tn.Segments(lib.upload(lengths))
        return applying(lambda _, a, b: runs.matmul(a, b), x, weights)(lib)

    looping = applying(lambda lib, a, b: loop(lib.xp, a, b), x, weights)
    name = f"{count} segments of about {usual} rows times {side} x {side} (others: a loop)"
    return Workload(name, each(tenon, looping, looping), loop(np, x, weights), 5, {"PyTorch": 1.5})


def ragged_workloads(rehearse: bool) -> Iterator[Workload]:
    def scaled(size: int) -> int:
        return max(size >> 10, 12) if rehearse else size

    short, wide, tiny = scaled(300_000), scaled(8000), scaled(10_000)
    yield from segments(f"{short:,} of up to 60", generator.integers(1, 61, short))
    yield from segments(f"{wide:,} of up to 60 x 64", generator.integers(1, 61, wide), 64)
    lengths = generator.integers(1, 8, tiny)
    lengths[tiny // 2] = scaled(1 << 20)
    yield from segments(f"one of {lengths.max():,} among {tiny:,} tiny", lengths)
    for rows, length in [(1 << 17, 128), (4096, 4096), (256, 50_257)]:
        yield softmax(scaled(rows), min(length, 300) if rehearse else length, 1)
    yield softmax(scaled(4096), scaled(4096), 0)
    yield scatter_add(scaled(1_000_000), scaled(10_000))
    yield scatter_add(scaled(50_000), scaled(5000), 64)
    yield top(scaled(64), scaled(100_000), 10)
    yield grouped(scaled(64), scaled(256), scaled(512))
