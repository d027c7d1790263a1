"""Making and converting arrays, and asking about dtypes, agrees with NumPy."""

import itertools

import numpy as np
import pytest
import tenon as tn
from drawing import DTYPES, REAL, assert_all_same, assert_same, drawn, to_numpy

NAMES = [name for names in DTYPES.values() for name in names]


def assert_in_order(x, order):
    assert x.size == 0 or np.asarray(x.to_device("cpu")).flags[f"{order}_CONTIGUOUS"]


@pytest.mark.parametrize("name", ["empty", "zeros", "ones", "full"])
@drawn
def test_constant_array(draw, name):
    shape, dtype, order = draw.shape(), draw.dtype(), draw.choice("C", "F")
    fill = [1] if name == "full" else []
    made = getattr(tn, name)(shape, *fill, dtype=dtype, device=draw.device, order=order)
    like = getattr(tn, f"{name}_like")(made, *fill)
    for x in made, like:
        assert (x.shape, x.dtype, x.device) == (shape, dtype, draw.device)
        assert_in_order(x, order)
        if name != "empty":
            assert_same(x, getattr(np, name)(shape, *fill, dtype=dtype))


@drawn
def test_arange(draw):
    bounds = [draw.integer(-20, 20), draw.integer(-20, 20), draw.choice(1, 3, -2, 0.5)]
    bounds = bounds[: draw.integer(1, 3)]
    assert_same(tn.arange(*bounds, device=draw.device), np.arange(*bounds))


@drawn
def test_linspace(draw):
    args = draw.integer(-9, 9), draw.choice(2.5, -7, 100), draw.integer(0, 70)
    options = {"endpoint": draw.flag(), "dtype": draw.dtype("fc")}
    made = tn.linspace(*args, **options, device=draw.device)
    assert_same(made, np.linspace(*args, **options), ulps=2, scale=100)


@drawn
def test_eye_and_triangles(draw):
    a, x = draw.array(draw.shape(least=2))
    rows, columns, k = *x.shape[-2:], draw.integer(-6, 6)
    made = tn.eye(rows, columns, k=k, dtype=a.dtype, device=draw.device)
    assert_same(made, np.eye(rows, columns, k, x.dtype))
    assert_same(tn.tril(a, k=k), np.tril(x, k))
    assert_same(tn.triu(a, k=k), np.triu(x, k))


def test_a_diagonal_may_be_any_integer():
    x = tn.ones((2, 2))
    for empty in (
        tn.eye(2, k=2**63),
        tn.eye(2, k=-(10**30)),
        tn.triu(x, k=2**64),
        tn.tril(x, k=-(2**64)),
    ):
        assert_same(empty, np.zeros((2, 2)))


@drawn
def test_meshgrid(draw):
    dtype, indexing = draw.dtype(), draw.choice("xy", "ij")
    arrays, values = zip(*(draw.array((n,), dtype) for n in draw.shape(1, 3)), strict=True)
    assert_all_same(
        tn.meshgrid(*arrays, indexing=indexing), np.meshgrid(*values, indexing=indexing)
    )


@drawn
def test_nested_lists_come_and_go(draw):
    a, x = draw.array(draw.shape(shortest=1))
    assert a.tolist() == x.tolist()
    assert_same(tn.asarray(x.tolist(), device=draw.device), np.asarray(x.tolist()))
    assert_same(tn.asarray(x.tolist(), dtype=a.dtype, device=draw.device), x)


@drawn
def test_astype_and_copy(draw):
    x = np.abs(draw.values(draw.shape(), draw.dtype(REAL)))
    a, dtype, order = draw.lay_out(np.asarray(x)), draw.dtype("iufcb"), draw.choice("C", "F")
    assert_same(tn.astype(a, dtype), x.astype(dtype))
    assert a.astype(a.dtype, copy=False) is a
    for copy in a.copy(order), tn.asarray(a, order=order), tn.asarray(a, order=order, copy=True):
        assert_same(copy, x)
        assert_in_order(copy, order)


@pytest.mark.parametrize(
    "value",
    [
        [],
        [[], []],
        [True, 2],
        [1, 2.5, True],
        [1, 2.5, 1j],
        [2**63, 2**64 - 1],
        [2**64, 0.5],
        range(4),
        [range(2), (2, 3)],
        [np.float32(1), np.float32(2)],
        [np.arange(2), [2.5, 3]],
        [[tn.asarray(1), 2], tn.asarray([3, 4])],
        np.int16(3),
        bytearray(b"ab"),
    ],
    ids=repr,
)
def test_asarray_infers_numpys_dtype(value):
    expected = np.asarray(value)
    assert_same(tn.asarray(value), expected.astype(float) if expected.dtype == object else expected)


def test_asarray_copies_only_when_it_must_or_is_told_to():
    x = tn.arange(4)
    assert tn.asarray(x) is x
    assert tn.asarray(x, dtype=tn.int64, copy=False, order="C") is x
    assert not np.shares_memory(np.asarray(tn.asarray(x, copy=True)), np.asarray(x))
    for value, options in [([1], {}), (x, {"dtype": tn.int8}), (x[::2], {"order": "C"})]:
        with pytest.raises(ValueError, match="copy"):
            tn.asarray(value, copy=False, **options)


def test_promotion_is_numpys():
    for a, b in itertools.product(NAMES, NAMES):
        assert tn.result_type(tn.DType(a), tn.empty(0, dtype=b)) == np.result_type(a, b)
        assert tn.can_cast(tn.DType(a), tn.DType(b)) == np.can_cast(a, b)
    for a, number in itertools.product(NAMES, [True, 1, 1.0, 1j]):
        assert tn.result_type(tn.DType(a), number) == np.result_type(a, number)


@pytest.mark.parametrize("name", NAMES)
def test_dtype_describes_itself_as_numpys_does(name):
    ours, theirs = getattr(tn, name), np.dtype(name)
    assert (np.dtype(ours), ours.type, ours.str) == (theirs, theirs.type, theirs.str)
    assert tn.DType(theirs) is tn.DType(theirs.type) is ours
    assert (ours.name, ours.kind, ours.itemsize) == (theirs.name, theirs.kind, theirs.itemsize)
    for kind in "bool", "integral", "real floating", "numeric", ("bool", "unsigned integer"):
        assert tn.isdtype(ours, kind) == np.isdtype(theirs, kind)
    if theirs.kind in "iu":
        assert tn.iinfo(ours) == tuple(getattr(np.iinfo(name), f) for f in tn.iinfo(ours)._fields)
    if theirs.kind in "fc":
        assert tn.finfo(ours) == tuple(getattr(np.finfo(name), f) for f in tn.finfo(ours)._fields)


def test_bfloat16_keeps_eight_bits(device):
    x = tn.asarray([1.0, 257.0, 259.0, 3e38], dtype=tn.bfloat16, device=device)
    assert x.tolist() == [1.0, 256.0, 260.0, float.fromhex("0x1.c4p127")]
    assert tn.finfo(x).eps == 2**-7


def test_a_seed_gives_the_same_uniform_values_on_every_device(device):
    options = {"low": 2, "high": 4, "dtype": tn.float32}
    x = to_numpy(tn.random.uniform((100, 100), seed=2**64 - 1, device=device, **options))
    assert_same(tn.random.uniform((100, 100), seed=2**64 - 1, **options), x)
    assert 2 <= x.min() < 2.01 and 3.99 < x.max() < 4


def test_normal_values_have_their_mean_and_spread():
    x = to_numpy(tn.random.normal(100_000, mean=3, std=2, seed=1))
    assert (x.mean(), x.std()) == pytest.approx((3, 2), abs=0.03)


def test_calls_without_a_seed_differ():
    assert tn.random.uniform(4).tolist() != tn.random.uniform(4).tolist()
