"""The softmaxes, logsumexp, erf, sigmoid and top_k agree with SciPy and NumPy."""

import numpy as np
import pytest
import scipy.special
import tenon as tn
from drawing import REAL, assert_same, drawn

INF = float("inf")


def check(draw, name, x, expected, **options):
    assert_same(getattr(tn, name)(x, **options), expected, ulps=8, scale=1)
    out, _ = draw.array(expected.shape, expected.dtype)
    assert getattr(tn, name)(x, out=out, **options) is out
    assert_same(out, expected, ulps=8, scale=1)


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@drawn
def test_the_softmaxes_default_to_the_last_axis(draw, name):
    x, values = draw.array(draw.shape(1, shortest=1), kinds="f")
    options = draw.choice({}, {"axis": draw.axis(x.ndim)})
    expected = getattr(scipy.special, name)(values.astype(float), options.get("axis", -1))
    check(draw, name, x, expected.astype(values.dtype), **options)


@drawn
def test_logsumexp_defaults_to_all_axes(draw):
    x, values = draw.array(kinds="f", special=True)
    options = draw.choice({}, {"axis": draw.axes(x.ndim), "keepdims": draw.flag()})
    expected = np.log(np.exp(values.astype(float)).sum(**options))
    check(draw, "logsumexp", x, np.asarray(expected, values.dtype), **options)


@pytest.mark.parametrize(("name", "reference"), [("erf", "erf"), ("sigmoid", "expit")])
@drawn
def test_erf_and_sigmoid(draw, name, reference):
    x, values = draw.array(kinds="f", special=True)
    expected = getattr(scipy.special, reference)(values.astype(float))
    check(draw, name, x, np.asarray(expected, values.dtype))


def test_nothing_overflows_needlessly(device):
    x = tn.asarray([1000, 1000, -INF], dtype=tn.float32, device=device)
    assert tn.softmax(x).tolist() == [0.5, 0.5, 0]
    assert tn.Segments([3], device=device).softmax(x).tolist() == [0.5, 0.5, 0]
    assert_same(tn.log_softmax(x), np.float32([-np.log(2), -np.log(2), -INF]), ulps=2)
    assert_same(tn.logsumexp(x), np.float32(1000 + np.log(2)), ulps=1)
    assert tn.sigmoid(x).tolist() == [1, 1, 0]


@drawn
def test_top_k_is_the_start_of_a_stable_sort(draw):
    x, values = draw.array(draw.shape(1), kinds=REAL, special=True)
    axis, largest = draw.axis(x.ndim), draw.flag()
    k = draw.integer(0, x.shape[axis])
    order = np.argsort(-values.astype(float) if largest else values, axis, kind="stable")
    expected = np.take(order, np.arange(k), axis)
    top = tn.top_k(x, k, axis=axis, largest=largest)
    assert_same(top.indices, expected)
    assert_same(top.values, np.take_along_axis(values, expected, axis))


def test_top_k_defaults_to_the_greatest_of_each_row():
    values, indices = tn.top_k([[1, 3, 2], [6, 5, 6]], k=2)
    assert (values.tolist(), indices.tolist()) == ([[3, 2], [6, 6]], [[1, 2], [0, 2]])
    for k in -1, 4:
        with pytest.raises(ValueError, match=f"top_k: .*{k}"):
            tn.top_k([1, 2, 3], k)
