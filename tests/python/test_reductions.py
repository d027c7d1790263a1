"""Reductions, scans, sorting, searching, sets and matrix products agree with NumPy."""

import warnings

import numpy as np
import pytest
import tenon as tn
from drawing import ALL, NUMERIC, REAL, assert_all_same, assert_same, drawn

CLOSE = {"ulps": 32, "scale": 1}


def widened(x):
    """NumPy rounds each step of a 16-bit sum, where Tenon rounds once."""
    return x.astype(np.float32) if x.dtype == np.float16 else x


def reference(function, x, *args, **kwargs):
    with warnings.catch_warnings(action="ignore"):
        result = np.asarray(function(widened(x), *args, **kwargs))
    return result.astype(x.dtype) if x.dtype == np.float16 and result.dtype.kind == "f" else result


def near_one(draw, shape, dtype):
    """Factors whose products are exact in any order."""
    values = draw.rng.choice([1, 1, 1, -1], shape)
    values = values * draw.rng.choice([1, 1j], shape) if "complex" in dtype else values
    return np.array(np.abs(values) * 3 if "int" in dtype else values).astype(dtype)


@pytest.mark.parametrize(
    "name", ["sum", "prod", "max", "min", "mean", "all", "any", "count_nonzero", "var", "std"]
)
@drawn(gpu_share=2)
def test_reduction(draw, name):
    extreme, spread = name in ("max", "min"), name in ("var", "std")
    shape = draw.shape(shortest=int(extreme))
    dtype = draw.dtype(REAL if extreme or spread else ALL)
    x = near_one(draw, shape, dtype) if name == "prod" else draw.values(shape, dtype, extreme)
    a = draw.lay_out(x)
    options = {"axis": draw.axes(x.ndim), "keepdims": draw.flag()}
    if spread:
        options["correction"] = draw.choice(0, 0.5)
    expected = reference(getattr(np, name), x, **options)
    assert_same(getattr(tn, name)(a, **options), expected, **CLOSE)
    out, _ = draw.array(expected.shape, expected.dtype)
    assert getattr(tn, name)(a, **options, out=out) is out
    assert_same(out, expected, **CLOSE)
    if spread:  # the methods have NumPy's name for it
        options["ddof"] = options.pop("correction")
    if hasattr(a, name):
        assert_same(getattr(a, name)(**options), expected, **CLOSE)


@drawn
def test_sum_in_a_given_dtype(draw):
    a, x = draw.array(kinds="iub")
    dtype = draw.choice("int16", "float32") if draw.device == "cpu" else "float32"
    assert_same(tn.sum(a, dtype=dtype), np.sum(x, dtype=dtype))


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@drawn(gpu_share=2)
def test_index_of_an_extreme(draw, name):
    a, x = draw.array(draw.shape(least=1, shortest=1), kinds=REAL, special=True)
    options = {"axis": draw.choice(None, draw.axis(x.ndim)), "keepdims": draw.flag()}
    assert_same(getattr(tn, name)(a, **options), getattr(np, name)(x, **options))


@pytest.mark.parametrize("name", ["cumulative_sum", "cumulative_prod"])
@drawn(gpu_share=2)
def test_scan(draw, name):
    shape, dtype = draw.shape(least=1), draw.dtype()
    x = near_one(draw, shape, dtype) if name == "cumulative_prod" else draw.values(shape, dtype)
    options = {"axis": draw.axis(x.ndim), "include_initial": draw.flag()}
    expected = reference(getattr(np, name), x, **options)
    assert_same(getattr(tn, name)(draw.lay_out(x), **options), expected)
    out, _ = draw.array(expected.shape, expected.dtype)
    assert_same(getattr(tn, name)(draw.lay_out(x), **options, out=out), expected)


@drawn
def test_diff(draw):
    a, x = draw.array(draw.shape(least=1), kinds=NUMERIC)
    options = {"axis": draw.axis(x.ndim), "n": draw.integer(1, 3)}
    assert_same(tn.diff(a, **options), np.diff(x, **options))
    assert_same(
        tn.diff(a, prepend=a, append=a, **options), np.diff(x, prepend=x, append=x, **options)
    )


@drawn
def test_sort_and_argsort(draw):
    a, x = draw.array(draw.shape(least=1), special=True)
    axis = draw.axis(x.ndim)
    assert_same(tn.sort(a, axis=axis), np.sort(x, axis=axis))
    assert_same(tn.argsort(a, axis=axis), np.argsort(x, axis=axis, stable=True))


@drawn
def test_descending_sort_is_stable_with_nan_last(draw):
    a, x = draw.array(draw.shape(least=1), kinds="fi", special=True)
    assert_same(tn.sort(a, descending=True), -np.sort(-x))
    assert_same(tn.argsort(a, descending=True), np.argsort(-x, stable=True))


@drawn
def test_searchsorted(draw):
    a, x = draw.array(draw.shape(1, 1), kinds=REAL, special=True)
    b, y = draw.array(dtype=x.dtype, special=True)
    side = draw.choice("left", "right")
    expected = np.searchsorted(np.sort(x), y, side=side)
    assert_same(tn.searchsorted(draw.lay_out(np.sort(x)), b, side=side), expected)
    assert_same(tn.searchsorted(a, b, side=side, sorter=draw.lay_out(np.argsort(x))), expected)


@drawn
def test_nonzero(draw):
    a, x = draw.array(draw.shape(least=1))
    assert_all_same(tn.nonzero(a), np.nonzero(x))


@drawn
def test_isin(draw):
    (a, x), (b, y) = draw.array(kinds=REAL), draw.array(draw.shape(most=1), kinds=REAL)
    invert = draw.flag()
    assert_same(tn.isin(a, b, invert=invert), np.isin(x, y, invert=invert))


@drawn
def test_unique(draw):
    a, x = draw.array()
    values, indices, inverse, counts = np.unique(x, True, True, True)
    inverse = inverse.reshape(x.shape)
    assert_same(tn.unique_values(a), values)
    assert_all_same(tn.unique_counts(a), (values, counts))
    assert_all_same(tn.unique_inverse(a), (values, inverse))
    assert_all_same(tn.unique_all(a), (values, indices, inverse, counts))
    assert tn.unique_all(a)._fields == ("values", "indices", "inverse_indices", "counts")


@drawn
def test_matmul(draw):
    *batch, rows, inner, columns = draw.shape(3, 5)
    left = draw.choice((*draw.broadcastable(tuple(batch)), rows, inner), (inner,))
    right = draw.choice((*draw.broadcastable(tuple(batch)), inner, columns), (inner,))
    a, x = draw.array(left, kinds=NUMERIC)
    b, y = draw.array(right, x.dtype)
    expected = reference(np.matmul, x, widened(y))
    assert_same(a @ b, expected)
    assert_same(tn.matmul(a, b, out=draw.array(expected.shape, x.dtype)[0]), expected)


@drawn
def test_gemm(draw):
    rows, inner, columns = draw.shape(3, 3)
    dtype = draw.dtype("fic")
    x, y = draw.values((rows, inner), dtype), draw.values((inner, columns), dtype)
    c, z = draw.array(draw.broadcastable((rows, columns)), dtype)
    undo = {"N": lambda v: v, "T": lambda v: v.T, "C": lambda v: v.T.conj()}
    ops = {"op_a": draw.choice(*undo), "op_b": draw.choice(*undo)}
    a, b = draw.lay_out(undo[ops["op_a"]](x)), draw.lay_out(undo[ops["op_b"]](y))
    alpha = draw.choice(2, 1j) if "complex" in dtype else 2
    product = widened(x) @ widened(y)
    assert_same(tn.gemm(a, b, **ops), product.astype(dtype))
    assert_same(tn.gemm(a, b, c, **ops), (product + z).astype(dtype))
    out, _ = draw.array((rows, columns), dtype)
    assert tn.gemm(a, b, c, alpha=alpha, beta=-1, out=out, **ops) is out
    assert_same(out, (alpha * product - z).astype(dtype))


@drawn
def test_vecdot(draw):
    a, x = draw.array(draw.shape(least=1), kinds=NUMERIC)
    b, y = draw.array(x.shape, x.dtype)
    axis = draw.integer(-x.ndim, -1)
    assert_same(tn.vecdot(a, b, axis=axis), reference(np.vecdot, x, widened(y), axis=axis))


@drawn
def test_tensordot(draw):
    shared = draw.shape(most=2)
    a, x = draw.array((draw.integer(1, 4), *shared), kinds=NUMERIC)
    b, y = draw.array((*shared, draw.integer(1, 4)), x.dtype)
    count = len(shared)
    expected = reference(np.tensordot, x, widened(y), count)
    assert_same(tn.tensordot(a, b, axes=count), expected)
    pairs = (list(range(count, 0, -1)), tuple(range(count - 1, -1, -1)))
    assert_same(tn.tensordot(a, b, axes=pairs), expected)
