"""scatter_reduce_into and bincount agree with NumPy, and serve its functions on Tenon's arrays."""

import random
import warnings

import numpy as np
import pytest
import tenon as tn
from drawing import ALL, DTYPES, REAL, assert_same, drawn
from tenon import _numpy

UFUNCS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


@pytest.mark.parametrize("op", UFUNCS)
@drawn
def test_a_scatter_combines_as_a_loop_does(draw, op):
    kinds = ALL if op in ("sum", "prod") else REAL
    out, expected = draw.array(draw.shape(1, 3, shortest=1), kinds=kinds, special=op != "prod")
    axis = draw.axis(out.ndim)
    indices = draw.rng.integers(-out.shape[axis], out.shape[axis], draw.integer(0, 6))
    shape = np.take(expected, indices, axis).shape
    values, host = draw.array(draw.broadcastable(shape), expected.dtype, special=op != "prod")
    slices = np.moveaxis(expected, axis, 0)
    for i, value in zip(indices, np.moveaxis(np.broadcast_to(host, shape), axis, 0), strict=True):
        slices[i] = UFUNCS[op](slices[i], value)
    assert tn.scatter_reduce_into(out, draw.lay_out(indices), values, op=op, axis=axis) is out
    assert_same(out, expected, ulps=8)


def test_one_bin_does_not_stall(device):
    for dtype, count in (tn.bfloat16, 1024), (tn.float32, 2**25 if device == "cpu" else 2**18):
        indices = tn.broadcast_to(tn.zeros((), dtype=tn.int64, device=device), (count,))
        out = tn.zeros(2, dtype=dtype, device=device)
        assert tn.scatter_reduce_into(out, indices, 1).tolist() == [count, 0]


def test_the_bits_do_not_depend_on_the_threads():
    rng = np.random.default_rng(0)
    indices, values = rng.integers(0, 50, 300_000), rng.standard_normal(300_000, np.float32)
    before, found = tn.configure(), set()
    try:
        for threads in 1, 2, 5:
            tn.configure(threads=threads, element_threshold=1000)
            found.add(tn.scatter_reduce_into(np.zeros(50, np.float32), indices, values).tobytes())
    finally:
        tn.configure(**before)
    assert len(found) == 1


@pytest.mark.parametrize(
    ("indices", "values", "options", "kind"),
    [
        ([0, 3], 1, {}, IndexError),
        ([0.0], 1, {}, TypeError),
        ([[0]], 1, {}, ValueError),
        ([0, 1], [1, 2, 3], {}, ValueError),
        ([0], 0.5, {}, TypeError),
        ([0], 1, {"op": "mean"}, ValueError),
        ([0], 1, {"axis": 1}, tn.AxisError),
    ],
)
def test_a_refused_scatter_changes_nothing(device, indices, values, options, kind):
    out = tn.asarray([1, 2, 3], device=device)
    with pytest.raises(kind, match="scatter_reduce_into"):
        tn.scatter_reduce_into(out, indices, values, **options)
    assert tn.scatter_reduce_into(out, [], []).tolist() == [1, 2, 3]


@drawn
def test_bincount(draw):
    host = draw.rng.integers(0, 9, draw.integer(0, 40)).astype(draw.dtype("iub"))
    x, minlength = draw.lay_out(host), draw.choice(0, 4, 12)
    counts = np.bincount(host.astype(int), minlength=minlength)
    assert_same(tn.bincount(x, minlength=minlength), counts)
    weights, values = draw.array(host.shape)
    sums = np.array([values[host == i].sum() for i in range(len(counts))], values.sum().dtype)
    assert_same(tn.bincount(x, weights, minlength), sums, ulps=1)


def test_bincount_refuses_a_negative_number_and_takes_an_empty_list():
    with pytest.raises(ValueError, match="bincount"):
        tn.bincount([1, -1])
    assert_same(tn.bincount([], minlength=2), [0, 0])


SUBSCRIPTS = [
    "i", "i.tolist()", "i.reshape(2, 3)", "(i,)", "(i, j)", "(i[:, None], j)", "(slice(None), j)",
    "(i, slice(None))", "(slice(None), j, j)", "(i, slice(None), j)", "(..., j)", "(i, 1)", "1",
    "slice(1, None)", "(slice(None, None, 2), j)", "abs(i[:3]) > 1", "(None, i)", "[]", "()",
]  # fmt: skip
WRONG = [
    "i + 9",
    "i * 1.0",
    "(i, j, j, j)",
    "(i, j[:2])",
    "(i, j + 1)",
    "[0, 1.5]",
    "[[0], [1, 2]]",
    "'a'",
]


def at(ufunc, a, subscript, values, make):
    """What ufunc.at leaves in a, or the class of its exception. `make` makes each array."""
    i, j = make(np.array([0, 2, -1, 0, 0, 1])), make(np.array([1, 1, 3, 1, 0, 1], np.uint8))
    a = make(a.copy(order="K"))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            given = make(values) if isinstance(values, np.ndarray) else values
            assert ufunc.at(a, eval(subscript, {"i": i, "j": j}), given) is None
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        return type(error)
    return a


@pytest.mark.parametrize("ufunc", UFUNCS.values(), ids=lambda ufunc: ufunc.__name__)
def test_at_does_what_numpy_does_on_the_cpu(ufunc, monkeypatch):
    in_numpy, run = [], _numpy._run_in_numpy
    monkeypatch.setattr(_numpy, "_run_in_numpy", lambda *args: in_numpy.append(1) or run(*args))
    dice, rng, turns = random.Random(0), np.random.default_rng(0), 600
    dtypes = [name for names in DTYPES.values() for name in names]
    for _ in range(turns):
        a = rng.integers(0, 3, (3, 4, 4)).astype(dice.choice(dtypes), order=dice.choice("CCF"))
        subscript = dice.choice(SUBSCRIPTS[:10] * 3 + SUBSCRIPTS + WRONG)
        shape = dice.choice([(), (1,), (4,), (6,), (6, 1), (6, 4), (6, 4, 4)])
        array = rng.integers(0, 3, shape).astype(dice.choice([a.dtype, dice.choice(dtypes)]))
        values = dice.choice([array] * 4 + [array.tolist(), 2, 2, True, np.int8(2), 1.5, None])
        if a.dtype.kind in "iu" and dice.random() < 0.1:
            values = dice.choice([300, -1, np.int64(300)])
        expected = at(ufunc, a, subscript, values, np.asarray)
        got = at(ufunc, a, subscript, values, tn.asarray)
        if isinstance(expected, type):
            assert got is expected, (a.dtype, subscript, values)
        else:
            assert_same(got, expected, ulps=8)
    assert len(in_numpy) < 0.8 * turns, "the twin stands aside too often to have been tested"


@pytest.mark.parametrize("subscript", [s for s in SUBSCRIPTS if s != "[]"] + WRONG[:5])
def test_at_takes_any_subscript_without_numpys_help(device, subscript, monkeypatch):
    monkeypatch.setattr(_numpy, "_suits_numpy", lambda values: False)
    for order in "CF":
        a = np.arange(48, dtype=np.float32).reshape((3, 4, 4), order=order)
        expected = at(np.add, a, subscript, np.float32([0.5]), np.asarray)
        got = at(np.add, a, subscript, np.float32([0.5]), lambda x: tn.asarray(x, device=device))
        assert got is expected if isinstance(expected, type) else got.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("dtype", "start", "factor"),
    [
        ("float16", 2.0**-10, 2.0**16),
        ("float16", 2.0**15, 2.0**-26),
        ("float32", 2.0**-100, np.array([2.0**150])),
        ("complex64", 2.0**100, [2.0**-160]),
    ],
)
def test_multiply_at_takes_a_factor_beyond_the_arrays_dtype(dtype, start, factor):
    a = tn.full(2, start, dtype=dtype)
    np.multiply.at(a, [0], factor)
    assert a.tolist() == [start * np.ravel(factor)[0], start]


def test_numpys_add_at_and_bincount_run_in_tenon(device):
    counts = tn.zeros(2, dtype=tn.float16, device=device)
    np.add.at(counts, np.zeros(4096, int), 1)  # NumPy's own stalls at 2048
    assert counts.tolist() == [4096, 0]
    seen = tn.zeros(2, dtype=tn.bool, device=device)
    np.add.at(seen, [1, 1], True)
    assert seen.tolist() == [False, True]

    @tn.compile
    def accumulate(out, indices, values):
        np.add.at(out, indices, values)

    for _ in range(2):
        accumulate(counts, tn.asarray([1, 1], device=device), counts[:1] / 4096)
    assert counts.tolist() == [4096, 4]
    with pytest.raises(ValueError, match="compiled function"):
        tn.compile(lambda x: np.bincount(x))(tn.asarray([1], device=device))
