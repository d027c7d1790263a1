"""NumPy's functions give on Tenon's arrays what they give on its own: the values, dtype, layout,
sharing and refusals. Arguments are drawn at random, wrong ones included."""

import os
import random
import warnings
import zlib
from dataclasses import dataclass

import numpy as np
import pytest
import tenon as tn
from drawing import DTYPES
from tenon import _numpy
from tenon._twins import FUNCTIONS, UFUNC_NAMES
from tenon._twins_fft import FFT

NAMES = [name for names in DTYPES.values() for name in names]
UFUNCS = sorted(
    {
        ufunc
        for ufunc in vars(np).values()
        if isinstance(ufunc, np.ufunc)
        and hasattr(tn, UFUNC_NAMES.get(ufunc.__name__, ufunc.__name__))
    },
    key=lambda ufunc: ufunc.__name__,
)
TURNS = int(os.environ.get("TENON_TEST_TURNS", "60"))


@dataclass
class Operand:
    """A view of a buffer, which each library gets a copy of."""

    base: np.ndarray
    steps: tuple
    axes: list
    shape: tuple
    foreign: bool = False  # it stays NumPy's

    def make(self, device):
        base = self.base.copy()
        if device and not self.foreign:
            base = tn.asarray(base, device=device)
        view = base[self.steps].transpose(self.axes)
        if view.shape == self.shape:
            return view
        return (tn if isinstance(view, tn.Array) else np).broadcast_to(view, self.shape)


class Dice(random.Random):
    dtypes = NAMES

    def pick(self, *options):
        return self.choice(options)

    def rarely(self):
        return self.random() < 0.12

    def shape(self, least=0):
        return tuple(
            self.pick(0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5) for _ in range(self.randint(least, 3))
        )

    def narrowed(self, shape):
        """A shape that broadcasts to the given one."""
        if self.pick(True, False):
            return shape
        return tuple(self.pick(n, n, 1) for n in shape[self.randint(0, len(shape)) :])

    def axis(self, ndim):
        if self.rarely():
            return self.pick(ndim, -ndim - 1, [0], True, np.int8(0), 0.0)
        return self.randint(-ndim, ndim - 1) if ndim else self.pick(0, -1)

    def axes(self, ndim):
        return self.pick(
            None, self.axis(ndim), tuple(self.sample(range(ndim), self.randint(0, ndim)))
        )

    def array(self, shape=None, dtype=None, low=-3, high=3):
        shape = self.shape() if shape is None else shape
        dtype, ndim = np.dtype(dtype or self.choice(self.dtypes)), len(shape)
        stored = tuple(self.pick(n, 1) for n in shape) if self.rarely() else shape
        axes, steps = list(range(ndim)), [1] * ndim
        if self.pick(True, False):
            axes = self.pick(axes[::-1], self.sample(axes, ndim))
        if self.pick(True, False, False):
            steps = [self.pick(1, -1, 2, -2) for _ in axes]
        extents = [stored[axes.index(i)] * abs(steps[i]) for i in range(ndim)]
        rng = np.random.default_rng(self.getrandbits(32))
        parts = rng.integers(max(low, 0) if dtype.kind in "ub" else low, high + 1, (2, *extents))
        base = np.array(parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)
        if dtype.kind in "fc":
            base /= 2
        if dtype.kind == "f" and self.rarely():
            base[rng.random(extents) < 0.3] = self.pick(np.nan, np.inf)
        return Operand(base, (*(slice(None, None, s) for s in steps), ...), axes, shape)

    def other(self, shape, **options):
        """What may stand beside a Tenon array."""
        x = self.array(shape, **options)
        x.foreign = self.rarely()
        if self.rarely():
            return x.make(None).tolist()
        if self.rarely():
            return self.pick(
                True, 2, -1, 300, 0.5, 1j, np.int8(2), np.float32(1.5), np.uint64(1), []
            )
        return x

    def options(self, **options):
        return {name: value for name, value in options.items() if self.pick(True, False)}


def arguments_of_ufunc(d, ufunc):
    shape = d.shape()
    dtype = d.pick(None, d.choice(d.dtypes))
    args = [d.array(shape, dtype)]
    if ufunc is np.matmul:
        args.append(d.other((*shape[:-2], *shape[-1:], *d.pick((), (2,), (2,))), dtype=dtype))
    elif ufunc.nin == 2:
        args.insert(d.pick(0, 1), d.other(d.narrowed(shape), dtype=dtype))
    return args, d.options(dtype=d.choice(d.dtypes)) if ufunc is np.add else {}


def arguments_of_function(d, name):
    a = d.array()
    shape, ndim, dtype = a.shape, len(a.shape), d.choice(d.dtypes)
    axis, axes, keep = d.axis(ndim), d.axes(ndim), d.pick(True, False)
    like = d.options(dtype=dtype, order=d.choice("KKACFX"), shape=d.pick(d.shape(), 3, shape[::-1]))
    extent = shape[axis] if type(axis) is int and -ndim <= axis < ndim else 2
    permutation = d.sample(range(ndim), ndim)
    match name:
        case "sum" | "prod":
            return [a], d.options(axis=axes, dtype=dtype, keepdims=keep)
        case "max" | "min" | "amax" | "amin" | "all" | "any" | "count_nonzero" | "mean":
            return [a], d.options(axis=axes, keepdims=keep)
        case "argmax" | "argmin":
            return [a], d.options(axis=axis, keepdims=keep)
        case "var" | "std":
            return [a], d.options(axis=axes, keepdims=keep, ddof=d.pick(1, 0.5, 3))
        case "cumsum" | "cumprod":
            return [a], d.options(axis=axis, dtype=dtype)
        case "empty_like" | "zeros_like" | "ones_like":
            return [a], like
        case "full_like":
            # A cast of NaN, or of a negative float, to an integer is undefined in NumPy.
            fill = d.other(d.narrowed(shape), dtype=d.pick("int16", "bool", "uint8"), low=0)
            return [a, d.pick(fill, d.pick(2, 2.5, 300, True))], like
        case "concatenate" | "stack":
            others = [
                d.other(shape, dtype=d.pick(None, a.base.dtype)) for _ in range(d.randint(0, 2))
            ]
            return [d.pick([a, *others], [*others, a], (a, a), a)], d.options(
                axis=d.pick(axis, axis, None)
            )
        case "transpose":
            return [a], d.options(axes=d.pick(permutation, tuple(permutation), axes))
        case "reshape":
            return [
                a,
                d.pick(-1, shape[::-1], (1, -1), (-1, *shape[1:]), (*shape, 1), d.shape()),
            ], {}
        case "broadcast_to":
            return [a, d.pick((2, *shape), [n if n != 1 else 3 for n in shape], d.shape())], {}
        case "expand_dims":
            return [a, d.axes(ndim + 1)], {}
        case "squeeze" | "flip":
            return [a], d.options(axis=axes)
        case "moveaxis":
            return [a, *d.pick((axis, d.axis(ndim)), (permutation, range(ndim)), (axes, axes))], {}
        case "roll":
            return [a, d.pick(1, -7, (1, 2), [2], ())], d.options(axis=axes)
        case "repeat":
            counts = d.other(
                d.pick((extent,), (1,), ()), dtype=d.pick("int64", "int64", dtype), low=0
            )
            return [a, d.pick(2, 0, -1, counts, counts)], d.options(axis=axis)
        case "take":
            indices = d.other(d.shape(), dtype=d.pick("int64", "int32", dtype), low=-1, high=1)
            return [a, d.pick(0, 7, [], indices, indices, indices)], d.options(axis=axis)
        case "where":
            return d.sample([a, d.other(d.narrowed(shape)), d.other(d.narrowed(shape))], 3), {}
        case "sort":
            return [a], d.options(axis=d.pick(axis, None))
        case "dot":
            return [a, d.other(d.pick(shape[-1:], (*shape[-1:], 2), (2, *shape[-1:], 3), ()))], {}
        case "tensordot":
            count = d.randint(0, ndim)
            pairs = d.pick(count, ([-1], [0]), (-1, 0), [permutation] * 2, -1)
            return [a, d.other(d.pick((*shape[ndim - count :], 2), shape))], d.options(axes=pairs)
        case "bincount":
            size = d.randint(0, 6)
            x = d.array((size,), d.pick("int64", "uint8", "int32", dtype), low=d.pick(0, 0, 0, -1))
            weights = d.pick(None, d.other((size,)), d.other((size,)), d.other(d.shape()))
            return [d.pick(x, x, x, a)], d.options(
                weights=weights, minlength=d.pick(0, 9, 2, -1, 1.0)
            )
        case "result_type":
            return [a, d.pick(d.array(), 1, 1.0, dtype)], {}
        case "ravel" | "copy" | "shape" | "ndim" | "size" | "iscomplexobj":
            return [a], {}
    raise AssertionError(f"no arguments are drawn for {name}")


def attempt(function, args, kwargs, device):
    """A call's result or exception, and the arrays that it was given."""
    arrays = []

    def make(value):
        if isinstance(value, Operand):
            arrays.append(value.make(device))
            return arrays[-1]
        return type(value)(map(make, value)) if isinstance(value, list | tuple) else value

    args, kwargs = make(args), {name: make(value) for name, value in kwargs.items()}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return function(*args, **kwargs), arrays
    except Exception as error:
        return error, arrays


def on_host(x):
    return x.to_numpy() if isinstance(x, tn.Array) else np.asarray(x)


def axes_in_memory(x):
    axes = [axis for axis in range(x.ndim) if x.shape[axis] > 1 and x.size]
    return sorted(axes, key=lambda axis: -abs(x.strides[axis]))


def assert_same_values(got, expected, narrowest):
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if got.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, expected)
        return
    # NumPy's complex infinities and NaNs vary with its loops, and its float16 overflows on the way.
    compared = np.isfinite(expected) | (got.dtype.kind == "f" and narrowest != np.float16)
    error = 16 * np.finfo(narrowest).eps
    np.testing.assert_allclose(got[compared], expected[compared], rtol=error, atol=error * 4)


def compare(function, args, kwargs, device, computed=(), same_values=assert_same_values):
    expected, theirs = attempt(function, args, kwargs, None)
    got, ours = attempt(function, args, kwargs, device)
    if isinstance(expected, Exception):
        assert isinstance(got, type(expected)), f"NumPy raises {expected!r}"
    elif isinstance(got, Exception):
        raise got
    elif not isinstance(expected, np.ndarray | np.generic):
        assert got == expected
    else:
        assert (
            got is ours[-1]
            if "out" in kwargs and expected is theirs[-1]
            else isinstance(got, tn.Array)
        )
        got, ours = on_host(got), [on_host(x) for x in ours]
        floats = [x.real.dtype for x in (*theirs, expected, *computed) if x.dtype.kind in "fc"]
        narrowest = min(floats, key=lambda dtype: dtype.itemsize, default=None)
        if function is np.empty_like:
            assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        else:
            same_values(got, np.asarray(expected), narrowest)
        if device == "cpu" and isinstance(expected, np.ndarray) and got.size:
            # The stride of an empty array, or along an extent of 1, is arbitrary.
            pads = function in FFT and got.shape != theirs[0].shape
            resizes = pads or "shape" in kwargs
            if all(x.size and not (resizes and 1 in x.shape) for x in theirs):
                assert axes_in_memory(got) == axes_in_memory(expected)
            assert got.flags.writeable == expected.flags.writeable
            assert [np.shares_memory(got, x) for x in ours] == [
                np.shares_memory(expected, x) for x in theirs
            ]
    return expected


TAKE_OUT = {
    *UFUNCS, np.sum, np.prod, np.max, np.min, np.all, np.any, np.argmax, np.argmin, np.mean, np.var,
    np.std, np.cumsum, np.cumprod, np.concatenate, np.stack,
} - {np.signbit}  # NumPy 2.4 misplaces its results in a reversed output.  # fmt: skip


def take_turns(function, draw, check, monkeypatch, least_served):
    """Calls check(function, args, kwargs) for what draw(dice) gives, unless that is None. The twin
    must serve so many of the calls without NumPy's help. What check returns, if anything, is then
    called with the dice, and does not count."""
    in_numpy, run = [], _numpy._run_in_numpy
    monkeypatch.setattr(_numpy, "_run_in_numpy", lambda *args: in_numpy.append(1) or run(*args))
    served = 0
    for turn in range(TURNS):
        d = Dice(zlib.crc32(function.__name__.encode()) + turn)
        if not (call := draw(d)):
            continue
        try:
            in_numpy.clear()
            follow_up = check(function, *call)
            served += not in_numpy
            if follow_up:
                follow_up(d)
        except Exception as error:
            error.add_note(f"turn {turn}: {call}")
            raise
    assert served >= least_served, "the twin stands aside too often to have been tested"


@pytest.mark.parametrize(
    "function", [*FUNCTIONS, np.result_type, *UFUNCS], ids=lambda function: function.__name__
)
def test_a_twin_gives_what_numpy_does(function, monkeypatch):
    def draw(d):
        if isinstance(function, np.ufunc):
            return arguments_of_ufunc(d, function)
        return arguments_of_function(d, function.__name__)

    def check(function, args, kwargs):
        result = compare(function, args, kwargs, "cpu")

        def follow_up(d):
            compare(function, args, kwargs, "cpu")  # now by precedent
            if function in TAKE_OUT and isinstance(result, np.ndarray | np.generic) and d.rarely():
                kwargs["out"] = d.array(result.shape, d.pick(result.dtype, None))
                kwargs["out"].foreign = d.rarely()
                compare(function, args, kwargs, "cpu", [result])

        return follow_up

    take_turns(function, draw, check, monkeypatch, TURNS // 20)


VALUES = np.float32([[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    "call",
    [
        "np.zeros_like(x.T)",
        "np.copy(x.T[::-1])",
        "np.ones_like(x.T, order='A', shape=(2, 2, 2))",
        "np.full_like(x, [1, 2, 3])",
        "np.take(x, [])",
        "np.take(x, [1, 0], 1)",
        "np.dot(x, 2.0)",
        "np.bincount(x[1].astype('int8'), minlength=9)",
        "np.bincount([2, 0, 2], x[0])",
        "np.stack([x[0, 0], 2.0])",
        "np.add(x, x.astype('int8'), dtype=np.float16)",
        "np.logical_and(x, 300)",
    ],
)
def test_a_twin_serves_without_numpys_help(device, call, monkeypatch):
    monkeypatch.setattr(_numpy, "_suits_numpy", lambda values: False)
    got = eval(call, {"np": np, "x": tn.asarray(VALUES, device=device)})
    expected = eval(call, {"np": np, "x": VALUES})
    assert (got.device, axes_in_memory(got)) == (device, axes_in_memory(expected))
    np.testing.assert_array_equal(got.to_numpy(), expected, strict=True)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("np.add(x, 0.9, dtype=np.int64)", TypeError),
        ("np.power(x, -1)", ValueError),
        ("np.power(2, -x)", ValueError),
        ("np.positive(x > 0)", TypeError),
        ("np.sum(x, 2)", np.exceptions.AxisError),
        ("np.sum(x, 2)", tn.AxisError),
    ],
)
def test_a_twin_refuses_what_numpy_does(device, call, kind):
    with pytest.raises(kind):
        eval(call, {"np": np, "x": tn.asarray([1, 2], device=device)})


@pytest.mark.parametrize(
    ("call", "first", "second"),
    [
        ("np.add(x.astype('int8'), v)", 1, 300),
        ("np.add(x.astype('int8'), v)", 1, 1.0),
        ("np.power(x.astype('int64'), v)", 2, -1),
        ("np.floor_divide(x.astype(v), 2)", "int8", "float32"),
        ("np.multiply(x, x.copy(order=v))", "C", "F"),
        ("np.negative(x, out=x.astype(v))", "float64", "int64"),
        ("np.add(x[0, :v], x[1, :2])", 2, 3),
        ("np.sum(x, v)", 1, True),
        ("np.sum(x, axis=v)", (0,), [0]),
        ("np.sum(x, dtype=v)", np.float64, np.int8),
        ("np.var(x, ddof=v)", 1.0, 7.0),
        ("np.take(x, np.array([v]))", 1, 6),
    ],
)
def test_an_earlier_call_does_not_change_the_answer(call, first, second):
    x = Operand(VALUES * 1.5, (...,), [0, 1], VALUES.shape)
    for value in first, first, second, second:
        compare(lambda x, v: eval(call, {"np": np, "x": x, "v": v}), [x, value], {}, "cpu")


def test_a_mapped_file_is_an_operand_like_any_ndarray(tmp_path):
    np.save(tmp_path / "x.npy", VALUES)
    mapped, x = np.load(tmp_path / "x.npy", mmap_mode="r"), tn.asarray(VALUES)
    assert np.add(mapped, x).tolist() == (mapped + x).tolist() == (2 * VALUES).tolist()
    assert np.concatenate([mapped, x]).tolist() == 2 * VALUES.tolist()


def test_numpys_error_state_is_honoured():
    assert np.divide(tn.ones(2), 0).tolist() == [np.inf, np.inf]
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        np.divide(tn.ones(2), 0)


def test_a_host_output_of_a_gpu_call_is_refused_not_forgotten(gpu):
    x = tn.asarray(VALUES, device=gpu)
    with pytest.raises(ValueError, match="out is on cpu"):
        np.sum(x, 0, None, np.zeros(3, np.float32))


def test_bfloat16_has_twins_too():
    x = tn.asarray([1.5, 2], dtype=tn.bfloat16)
    total = np.sum(np.add(np.zeros_like(x), x, dtype=x.dtype) * np.square(x))
    assert (total.dtype, float(total)) == (tn.bfloat16, 11.375)


def test_ravel_shares_only_dense_memory(device):
    x = tn.arange(6, device=device)
    x[::2].ravel()[0] = 99
    x[1:].ravel()[0] = -1
    assert x.tolist() == [0, -1, 2, 3, 4, 5]
