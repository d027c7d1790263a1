"""Draws the same array in Tenon and in NumPy, and compares results."""

import inspect
import zlib

import hypothesis
import numpy as np
import pytest
import tenon as tn
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

DTYPES = {
    "b": ["bool"],
    "i": ["int32", "int8", "int16", "int64"],
    "u": ["uint8", "uint16", "uint32", "uint64"],
    "f": ["float32", "float64", "float16"],
    "c": ["complex64", "complex128"],
}
ALL, REAL, NUMERIC = "fiubc", "fiub", "fiuc"

# A GPU compiles a kernel for each dtype and kind of layout, so it gets few examples of one dtype.
EXAMPLES = {"cpu": 25, "gpu": 3}


class Draw:
    """The source of one example's arguments."""

    def __init__(self, data, device):
        self.data, self.device = data, device
        self.rng = np.random.default_rng(self.integer(0, 2**32))

    def __call__(self, strategy):
        return self.data.draw(strategy)

    def integer(self, low, high):
        return self(st.integers(low, high))

    def choice(self, *options):
        return self(st.sampled_from(options))

    def flag(self):
        return self(st.booleans())

    def dtype(self, kinds=ALL):
        if self.device != "cpu":
            return DTYPES[kinds[0]][0]
        return self.choice(*(name for kind in kinds for name in DTYPES[kind]))

    def shape(self, least=0, most=4, shortest=0):
        """Most extents are small, and one may be long enough to fill a vector several times."""
        ndim = self.integer(least, most) if self.device == "cpu" else min(max(least, 2), most)
        shortest = max(shortest, 2 * (self.device != "cpu"))
        shape = [self.integer(shortest, 5) for _ in range(ndim)]
        if shape and self.flag():
            shape[self.integer(0, ndim - 1)] = self.integer(6, 70)
        return tuple(shape)

    def broadcastable(self, shape):
        """A shape that broadcasts to the given one."""
        if self.device != "cpu" or self.flag():
            return shape
        return tuple(self.choice(n, 1) for n in shape[self.integer(0, len(shape)) :])

    def axis(self, ndim):
        return self.integer(-ndim, ndim - 1)

    def axes(self, ndim):
        """None, an axis, or a tuple of axes."""
        single = st.integers(-ndim, ndim - 1) if ndim else st.nothing()
        return self(st.none() | single | hnp.valid_tuple_axes(ndim))

    def values(self, shape, dtype, special=False):
        """Small multiples of 1/4, so that sums are exact and values repeat."""
        kind = np.dtype(dtype).kind
        parts = self.rng.integers(0 if kind in "ub" else -12, 2 if kind == "b" else 13, (2, *shape))
        if kind not in "fc":
            return np.array(parts[0], dtype)
        values = np.array((parts[0] + 1j * parts[1] if kind == "c" else parts[0]) / 4, dtype)
        if special and kind == "f":
            chosen = self.rng.random(shape) < 0.2
            values[chosen] = self.rng.choice([np.nan, np.inf, -np.inf], shape)[chosen]
        return values

    def lay_out(self, values):
        """A Tenon array with these values, and axes that may be permuted, reversed or strided."""
        if values.ndim == 0 or self.flag():
            return tn.asarray(values, device=self.device, copy=True)
        order = self(st.permutations(range(values.ndim)))
        steps = [self.choice(1, -1, 2, -2) for _ in order]
        view = (*(slice(None, None, step) for step in steps), ...)
        permuted = values.transpose(order)
        base = np.ones(
            [n * abs(s) for n, s in zip(permuted.shape, steps, strict=True)], values.dtype
        )
        base[view] = permuted
        return tn.permute_dims(tn.asarray(base, device=self.device)[view], np.argsort(order))

    def array(self, shape=None, dtype=None, kinds=ALL, special=False):
        """A Tenon array and a NumPy array of the same values."""
        shape = self.shape() if shape is None else shape
        values = self.values(shape, dtype or self.dtype(kinds), special)
        return self.lay_out(values), values


def drawn(test=None, *, gpu_share=1):
    """Runs test(draw, ...) on seeded examples, on each device. On a GPU, only one in gpu_share of a
    parametrized test's cases runs."""
    if test is None:
        return lambda test: drawn(test, gpu_share=gpu_share)

    def run(device, **parameters):
        if device != "cpu" and zlib.crc32(repr(parameters).encode()) % gpu_share:
            pytest.skip("not in the sample of kernels")

        @hypothesis.seed(zlib.crc32(f"{test.__name__}{parameters}".encode()))
        @hypothesis.settings(
            max_examples=EXAMPLES["cpu" if device == "cpu" else "gpu"],
            deadline=None,
            database=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(st.data())
        def examples(data):
            with np.errstate(all="ignore"):
                test(Draw(data, device), **parameters)

        examples()

    first, *others = inspect.signature(test).parameters.values()
    run.__signature__ = inspect.Signature([first.replace(name="device"), *others])
    return run


def to_numpy(x):
    assert isinstance(x, tn.Array)
    return np.asarray(x.to_device("cpu"))


def assert_same(x, expected, ulps=0, scale=0):
    """x has the expected shape, dtype and values: exactly, or within `ulps` of the greater of each
    value and `scale`."""
    got, expected = to_numpy(x), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if ulps and got.dtype.kind in "fc":
        error = ulps * float(np.finfo(got.dtype).eps)
        np.testing.assert_allclose(got, expected, rtol=error, atol=error * scale)
    else:
        np.testing.assert_array_equal(got, expected)


def assert_all_same(arrays, expected):
    assert isinstance(arrays, tuple)
    for x, values in zip(arrays, expected, strict=True):
        assert_same(x, values)
