"""Code for the standard, or for NumPy's protocols, gives NumPy's results on Tenon arrays."""

import array_api_extra as xpx
import numpy as np
import pytest
import scipy.cluster.vq
import scipy.integrate
import scipy.special
import scipy.stats
import tenon as tn
from drawing import assert_same
from einops import array_api as einops

VALUES = np.random.default_rng(0).normal(size=(4, 6))

STANDARD = [
    "xpx.at(x, (0, slice(2))).add(5.0, copy=True)",
    "xpx.atleast_nd(x, ndim=4)",
    "xpx.cov(x)",
    "xpx.create_diagonal(x[0, :], offset=1)",
    "xpx.isclose(x, x + 1e-6)",
    "xpx.kron(x, x)",
    "xpx.nan_to_num(x / (x > 0))",
    "xpx.nunique(x > 0)",
    "xpx.one_hot(xp.argmax(x, axis=1), 6)",
    "xpx.pad(x, 2, constant_values=7)",
    "xpx.setdiff1d(x[0, :], x[0, :2])",
    "xpx.sinc(x)",
    "xpx.apply_where(x > 0, x, xp.sqrt, fill_value=0.0)",
    "einops.rearrange(x, 'a (b c) -> c (b a)', c=2)",
    "einops.reduce(x, '(a b) c -> a c', 'max', b=2)",
    "einops.repeat(x, 'a b -> a 3 b')",
    "einops.pack([x, x[:, 0]], 'a *')[0]",
    "scipy.special.logsumexp(x, axis=1)",
    "scipy.special.softmax(x, axis=0)",
    "scipy.stats.zscore(x, axis=1)",
    "scipy.stats.skew(x, axis=1)",
    "scipy.stats.gmean(abs(x), axis=0)",
    "scipy.stats.entropy(abs(x), axis=1)",
    "scipy.integrate.trapezoid(x, dx=0.5)",
    "scipy.cluster.vq.whiten(x)",
]


def evaluate(call, x, **names):
    with np.errstate(all="ignore"):
        return eval(call, {"xpx": xpx, "einops": einops, "scipy": scipy, "np": np, "x": x, **names})


@pytest.mark.parametrize("call", STANDARD)
def test_code_written_for_the_standard(call):
    expected = evaluate(call, VALUES, xp=np)
    assert_same(evaluate(call, tn.asarray(VALUES), xp=tn), expected, ulps=64, scale=1)


IN_TENON = [
    "np.sum(x, 0, keepdims=True)",
    "np.prod(x, axis=1)",
    "np.max(x) - np.amin(x, 0)",
    "np.mean(x, 0) + np.std(x, 0, ddof=1) + np.var(x)",
    "np.argmax(x, 1) + np.count_nonzero(x)",
    "np.cumsum(x)",
    "np.concatenate([x, VALUES], axis=1)",
    "np.stack([x, x], -1)",
    "np.dot(np.transpose(x), x)",
    "np.where(x > 0, np.zeros_like(x), np.full_like(x, 2, shape=(6,)))",
    "np.ravel(np.flip(np.roll(x, 1, 0)))",
    "np.sort(x, axis=None)",
    "np.take(np.repeat(x, 2), np.array([1, 5]))",
    "np.arctan2(VALUES, x) * np.float32(2)",
    "np.linalg.qr(x).R",
    "VALUES - x",
    "np.power(x, 2, out=np.empty_like(x))",
]
IN_NUMPY = [
    "np.median(x, axis=0)",
    "np.sum(x, axis=0, where=x > 0)",
    "np.add.reduce(x)",
    "np.linalg.cond(x[None])",
    "np.fmod(x, 1, out=np.empty_like(x))",
    "np.arange(3, like=x)",
]


@pytest.mark.parametrize("call", IN_TENON + IN_NUMPY)
def test_numpy_functions_give_tenon_arrays(call):
    expected = evaluate(call, VALUES, VALUES=VALUES)
    assert_same(evaluate(call, tn.asarray(VALUES), VALUES=VALUES), expected, ulps=64, scale=1)


def test_a_numpy_array_stays_one_when_it_is_updated_in_place():
    x = before = np.ones(2)
    x += tn.ones(2)
    assert x is before and x.tolist() == [2, 2]


def test_numpy_functions_stay_on_a_gpu_or_are_refused(gpu):
    x = tn.asarray([1, 2], dtype=tn.float32, device=gpu)
    total = np.add(np.concatenate([x, x]), np.float32([1, 2, 3, 4]))
    assert (total.device, total.tolist()) == (gpu, [2, 4, 4, 6])
    with pytest.raises(TypeError, match="to_device"):
        np.percentile(x, 30)
