"""The rows of Fourier transforms. PyTorch and CuPy both call cuFFT."""

from collections.abc import Iterator

import numpy as np
from workloads import Workload, applying, random

# Each row of a batch is checked, but NumPy transforms only this many distinct ones.
DISTINCT_ROWS = 61


def row(function: str, dtype: type, count: int, *shape: int, calls: int = 10) -> Workload:
    """`count` transforms of this shape. The target is two thirds of cuFFT's speed."""
    x = random(min(count, DISTINCT_ROWS), *shape).astype(dtype)
    if x.dtype.kind == "c":
        x.imag = random(*x.shape)
    if function == "irfft":
        x.imag[:, [0, -1]] = 0  # cuFFT does not promise to ignore these
    rows = np.arange(count) % len(x) if count > 1 else 0
    prepare = applying(lambda lib, a: getattr(lib.xp.fft, function)(a), x[rows])
    name = f"{function}, {dtype.__name__}, {count:,} of {' x '.join(f'{n:,}' for n in shape)}"
    expected = getattr(np.fft, function)(x)[rows]
    return Workload(name, prepare, expected, calls, {"PyTorch": 0.67, "CuPy": 0.67})


def transforms(rehearse: bool) -> Iterator[Workload]:
    # 128 MiB of complex64, which with the result is five times an H100's cache.
    points, long, side = (1 << 12, 1 << 13, 64) if rehearse else (1 << 24, 1 << 20, 2048)
    yield row("fft", np.complex64, 1, 256, calls=200)
    for n in 16, 256, 400, 1009, 4096:
        yield row("fft", np.complex64, points // n, n)
    yield row("fft", np.complex128, points // 512, 256)
    yield row("rfft", np.float32, points // 256, 512)
    yield row("irfft", np.complex64, points // 256, 257)
    yield row("fft", np.complex64, 1, long)
    yield row("fft", np.complex64, max(points // long, 2), long)
    yield row("fftn", np.complex64, 1, side // 4, side // 4)
    yield row("fftn", np.complex64, 1, side, side)
